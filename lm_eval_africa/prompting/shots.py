"""Choosing the shots. The choice follows from the split, the pool, the options and the seed alone."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from lm_eval_africa.documents import Document
from lm_eval_africa.errors import UserError
from lm_eval_africa.shapes.shape import Shape

Shots = tuple[Document, ...]

SEEDED = ("balanced", "random")
# `balanced` picks among this many seeded rows of each label. Among all rows, every seed would find the same few.
_CANDIDATES = 40
# `nearest` compares openings: about what a shot shows.
_OPENING = 400


def choose(
    shape: Shape, pool: Sequence[Document], documents: Sequence[Document], count: int, seed: int
) -> dict[str, Shots]:
    """The shots of each document, by its id."""
    pool = [row for row in pool if row[shape.gold_key] in shape.words]
    if shape.options.sampler == "paper":
        return _paper(shape, pool, documents, count)
    if shape.options.sampler == "nearest":
        return _nearest(shape, pool, documents, count)
    random = np.random.default_rng(seed % 2**64)
    # Leaving out what any document repeats lets one set, and so one prefix, serve them all.
    taken = {text for document in documents for text in shape.identity(document)}
    usable = list(_distinct(shape, (pool[place] for place in random.permutation(len(pool))), taken))
    shots = _exactly(shape, usable, count)
    if shape.options.sampler == "balanced":
        picked = _balanced(shape, usable, count)
        shots = tuple(picked[place] for place in random.permutation(count))
    return dict.fromkeys((document["id"] for document in documents), shots)


def _distinct(shape: Shape, rows: Iterable[Document], taken: set[str]) -> Iterator[Document]:
    for row in rows:
        if taken.isdisjoint(identity := shape.identity(row)):
            taken |= identity
            yield row


def _exactly(shape: Shape, rows: Iterable[Document], count: int, what: str = "usable rows") -> Shots:
    shots = tuple(islice(rows, count))
    if len(shots) < count:
        raise UserError(
            f"{shape.spec.name}: the train split has {len(shots)} {what}, not {count}. Lower --num_fewshot."
        )
    return shots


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


def _paper(shape: Shape, pool: Sequence[Document], documents: Sequence[Document], count: int) -> dict[str, Shots]:
    by_label = defaultdict(list)
    for row in pool:
        by_label[row[shape.gold_key]].append(row)
    # The order in which pandas' DataFrame.sample(n, random_state=seed) draws.
    drawn = {
        label: [rows[place] for place in np.random.RandomState(shape.benchmark.paper_seed).permutation(len(rows))]
        for label, rows in sorted(by_label.items())
    }
    identities = {row["id"]: shape.identity(row) for row in pool}

    def shots_for(document: Document) -> Iterator[Document]:
        own = shape.identity(document)
        for label, rows in drawn.items():
            spares = (row for row in rows[count:] if own.isdisjoint(identities[row["id"]]))
            kept = (row if own.isdisjoint(identities[row["id"]]) else next(spares, None) for row in rows[:count])
            yield from _exactly(shape, filter(None, kept), count, f"usable rows on {label}")

    return {document["id"]: tuple(shots_for(document)) for document in documents}


def _nearest(shape: Shape, pool: Sequence[Document], documents: Sequence[Document], count: int) -> dict[str, Shots]:
    from sklearn.feature_extraction.text import TfidfVectorizer

    def openings(rows: Sequence[Document]) -> list[str]:
        return [" ".join(shape.parts(row))[:_OPENING] for row in rows]

    _exactly(shape, pool, count)
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True)
    rows = vectorizer.fit_transform(openings(pool)).T.tocsr()
    shots = {}
    for start in range(0, len(documents), 256):
        block = documents[start : start + 256]
        similarities = (vectorizer.transform(openings(block)) @ rows).toarray()
        for document, similarity in zip(block, similarities, strict=True):
            # Rounded, so that equal rows tie in file order on every machine.
            ranked = (pool[place] for place in _best_first(similarity.round(9)))
            # The most similar stands last, next to the document.
            shots[document["id"]] = _exactly(shape, _distinct(shape, ranked, shape.identity(document)), count)[::-1]
    return shots


def _best_first(scores: np.ndarray) -> Iterator[int]:
    """Places by falling score, found one at a time because few are needed."""
    for _ in scores:
        best = int(scores.argmax())
        scores[best] = -1
        yield best
