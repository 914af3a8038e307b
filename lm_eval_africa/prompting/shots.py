"""Choosing the shots. The choice follows from the split, the pool, the options and the seed alone."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

import numpy as np

from lm_eval_africa.documents import Document
from lm_eval_africa.errors import UserError
from lm_eval_africa.prompting.pool import Pool
from lm_eval_africa.shapes.shape import Shape

Shots = tuple[Document, ...]

SEEDED = ("balanced", "random")
# `balanced` picks among this many seeded rows of each label. Among all rows, every seed would find the same few.
_CANDIDATES = 40
# `nearest` compares openings: about what a shot shows.
_OPENING = 400


def choose(shape: Shape, pool: Pool, count: int, seed: int) -> dict[str, Shots]:
    """The shots of each document, by its id."""
    if shape.options.sampler == "paper":
        return _paper(shape, pool, count)
    if shape.options.sampler == "nearest":
        return _nearest(shape, pool, count)
    random = np.random.default_rng(seed % 2**64)
    # Leaving out what any document repeats lets one set, and so one prefix, serve them all.
    taken = set() if pool.is_scored else set(pool.texts_of_all_documents)
    usable = list(_distinct(pool, (pool.rows[place] for place in random.permutation(len(pool.rows))), taken))
    shots = _exactly(shape, pool, usable, count)
    if shape.options.sampler == "balanced":
        picked = _balanced(shape, usable, count)
        shots = tuple(picked[place] for place in random.permutation(count))
    if not pool.is_scored:
        return dict.fromkeys((document["id"] for document in pool.documents), shots)
    spares = [row for row in usable if row not in shots]
    return {document["id"]: _without_itself(shape, pool, document, shots, spares) for document in pool.documents}


def distinct_sets(shots: Mapping[str, Shots]) -> list[Shots]:
    """Mostly one object serves all documents, and is then looked at once."""
    objects = {id(chosen): chosen for chosen in shots.values()}.values()
    return list({tuple(shot["id"] for shot in chosen): chosen for chosen in objects}.values())


def _distinct(pool: Pool, rows: Iterable[Document], taken: set[str]) -> Iterator[Document]:
    for row in rows:
        if taken.isdisjoint(texts := pool.texts_of_row(row)):
            taken |= texts
            yield row


def _exactly(shape: Shape, pool: Pool, rows: Iterable[Document], count: int, what: str = "usable rows") -> Shots:
    shots = tuple(islice(rows, count))
    if len(shots) < count:
        raise UserError(
            f"{shape.spec.name}: the {pool.split} split has {len(shots)} {what}, not {count}. Lower --num_fewshot."
        )
    return shots


def _without_itself(shape: Shape, pool: Pool, document: Document, shots: Shots, spares: Sequence[Document]) -> Shots:
    """A shot that repeats the document gives its place to the next spare row of its label."""
    own = pool.texts_of_document(document)
    kept: list[Document] = []
    for shot in shots:
        label = shot[shape.gold_key]
        choices = chain([shot], (row for row in spares if row[shape.gold_key] == label and row not in kept))
        kept += islice((row for row in choices if own.isdisjoint(pool.texts_of_row(row))), 1)
    return _exactly(shape, pool, kept, len(shots), f"usable rows for the id {document['id']}")


def _balanced(shape: Shape, rows: Sequence[Document], count: int) -> list[Document]:
    """Each time, the least used label, then the least used scenario, then the most slot types not yet shown."""
    offered: Counter[str] = Counter()
    shown: set[str] = set()
    candidates = []
    for row in rows:
        label, slots = row[shape.gold_key], shape.slot_types(row)
        if offered[label] < max(_CANDIDATES, count) or not slots <= shown:
            offered[label] += 1
            shown |= slots
            candidates.append((label, shape.scenario(row), slots, row))
    labels: Counter[str] = Counter()
    scenarios: Counter[str] = Counter()
    shown = set()
    picked = []
    for _ in range(count):
        ranks = [(labels[label], scenarios[scenario], -len(slots - shown)) for label, scenario, slots, _ in candidates]
        label, scenario, slots, row = candidates.pop(ranks.index(min(ranks)))
        labels[label] += 1
        scenarios[scenario] += 1
        shown |= slots
        picked.append(row)
    return picked


def _paper(shape: Shape, pool: Pool, count: int) -> dict[str, Shots]:
    by_label = defaultdict(list)
    for row in pool.rows:
        by_label[row[shape.gold_key]].append(row)
    shots: Shots = ()
    spares = []
    for label, rows in sorted(by_label.items()):
        # The order in which pandas' DataFrame.sample(n, random_state=seed) draws.
        drawn = [rows[place] for place in np.random.RandomState(shape.benchmark.paper_seed).permutation(len(rows))]
        shots += _exactly(shape, pool, drawn, count, f"usable rows on {label}")
        spares += drawn[count:]
    return {document["id"]: _without_itself(shape, pool, document, shots, spares) for document in pool.documents}


def _nearest(shape: Shape, pool: Pool, count: int) -> dict[str, Shots]:
    from sklearn.feature_extraction.text import TfidfVectorizer

    def openings(rows: Sequence[Document]) -> list[str]:
        return [" ".join(shape.parts(row))[:_OPENING] for row in rows]

    _exactly(shape, pool, pool.rows, count)
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True)
    rows = vectorizer.fit_transform(openings(pool.rows)).T.tocsr()
    shots = {}
    for start in range(0, len(pool.documents), 256):
        block = pool.documents[start : start + 256]
        similarities = (vectorizer.transform(openings(block)) @ rows).toarray()
        for document, similarity in zip(block, similarities, strict=True):
            # Rounded, so that equal rows tie in file order on every machine.
            ranked = (pool.rows[place] for place in _best_first(similarity.round(9)))
            usable = _distinct(pool, ranked, pool.texts_of_document(document))
            # The most similar stands last, next to the document.
            shots[document["id"]] = _exactly(shape, pool, usable, count)[::-1]
    return shots


def _best_first(scores: np.ndarray) -> Iterator[int]:
    """Places by falling score, found one at a time because few are needed."""
    for _ in scores:
        best = int(scores.argmax())
        scores[best] = -1
        yield best
