"""A task's shape, with the labels and slots that its benchmark does not list taken from its files."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from lm_eval_africa.catalog.benchmark import MAX_LABELS, Benchmark, Label
from lm_eval_africa.catalog.options import Options
from lm_eval_africa.catalog.tasks import Spec, families_of
from lm_eval_africa.data.rows import read_rows
from lm_eval_africa.documents import label_key
from lm_eval_africa.errors import MissingSplitError, UserError
from lm_eval_africa.files.reading import Record
from lm_eval_africa.shapes.classification import Classification
from lm_eval_africa.shapes.shape import Shape
from lm_eval_africa.shapes.slots.by_tokens import SlotsByTokens
from lm_eval_africa.shapes.slots.by_words import SlotsByWords


def shape_of(spec: Spec, options: Options | None = None) -> Shape:
    """Reads no file, so the task's labels must be known."""
    options = options or Options()
    if spec.benchmark.shape == "classification":
        return Classification(spec, options)
    return SlotsByTokens(spec, options) if spec.benchmark.scored_by == "tokens" else SlotsByWords(spec, options)


def with_labels(spec: Spec, options: Options) -> Spec:
    benchmark = spec.benchmark
    if benchmark.labels and (benchmark.slots or benchmark.shape == "classification"):
        return spec
    # If the task's own file is missing, that is the message.
    next(read_rows(benchmark, spec.language, options.split, options.data_dir))
    return spec.with_benchmark(_completed(benchmark, options.data_dir))


# All tasks of a run ask for one benchmark object, and another run reads the benchmark anew.
@lru_cache(maxsize=16)
def _completed(benchmark: Benchmark, data_dir: str | None) -> Benchmark:
    shape = shape_of(Spec(families_of(benchmark)[0], benchmark.codes[0]))
    labels: Counter[str] = Counter()
    slots: Counter[str] = Counter()
    for language, record in _every_row(benchmark, data_dir):
        if not benchmark.labels:
            labels[record.code(benchmark.columns_by_code[language].label)] += 1
        if not benchmark.slots:
            slots.update(shape.slots_in(record, language))
        if max(len(labels), len(slots)) > MAX_LABELS:
            raise record.error(f"the labels pass the limit of {MAX_LABELS:,}. Check columns in {benchmark.path}.")
    completed = benchmark.replace(labels=benchmark.labels or _labels(labels), slots=benchmark.slots or _labels(slots))
    if benchmark.shape == "classification" and len(completed.labels) < 2:
        raise UserError(f"{benchmark.path}: its files hold only one label. List all that may be chosen under labels.")
    return completed


def _every_row(benchmark: Benchmark, data_dir: str | None) -> Iterator[tuple[str, Record]]:
    for language in benchmark.by_code:
        for split in benchmark.splits_of(language):
            with suppress(MissingSplitError):
                yield from ((language, record) for _, record in read_rows(benchmark, language, split, data_dir))


def _labels(written: Counter[str]) -> tuple[Label, ...]:
    """In alphabetical order, each in its commonest spelling."""
    spellings: dict[str, str] = {}
    for name in sorted(written, key=lambda name: (written[name], name), reverse=True):
        spellings.setdefault(label_key(name), " ".join(name.split()))
    return tuple(Label(spellings[key]) for key in sorted(spellings))
