"""The results of our tasks in a stored run."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from lm_eval_africa import secrets
from lm_eval_africa.catalog.benchmark import Benchmark
from lm_eval_africa.catalog.names import Catalog
from lm_eval_africa.catalog.options import OPTION_TYPES, Options
from lm_eval_africa.catalog.tasks import Spec
from lm_eval_africa.documents import SAMPLE, digest
from lm_eval_africa.errors import UserError
from lm_eval_africa.files.reading import count_lines
from lm_eval_africa.identity.arguments import deciding, shown_name
from lm_eval_africa.identity.steps import Step, step_of
from lm_eval_africa.identity.system import System
from lm_eval_africa.metrics.resampling import Series, interval
from lm_eval_africa.prompting.signature import PER_TASK, RESULTS_FORMAT, signature, spelled
from lm_eval_africa.results.finding import given_arguments, read_files
from lm_eval_africa.results.samples import Outcomes, Sample, read_outcomes, read_samples, samples_at, samples_file
from lm_eval_africa.shapes.choosing import shape_of
from lm_eval_africa.shapes.shape import Shape

# In format 1, the models that were given the document alone.
_UNPROMPTED = ("africa-baseline", "africa-classifier", "africa-predictions", "BaselineModel", "ClassifierModel")


class Estimate(NamedTuple):
    value: float
    stderr: float
    rows: int

    @property
    def interval(self) -> tuple[float, float]:
        return interval(*self)


@dataclass(frozen=True, eq=False)
class Result:
    """One task in one results file."""

    spec: Spec
    path: Path
    file: dict[str, Any]
    # From a grid: its model's name, and for each factor with named levels the name and the keys that it stands for.
    given_name: str = ""
    levels: dict[str, tuple[str, list[str]]] = field(default_factory=dict)
    # Its outcomes, once they have been read. A copy under other names shares them.
    _kept: list[Outcomes] = field(default_factory=list)

    @property
    def _ours(self) -> dict[str, Any]:
        return self.file["configs"][self.spec.name]["metadata"]["africa"]

    @cached_property
    def settings(self) -> dict[str, Any]:
        # Format 1 kept a key that was given in --gen_kwargs.
        return self._ours["settings"] if self.system else secrets.public(self._ours["settings"])

    @cached_property
    def signature(self) -> str:
        return signature(self.settings)

    @cached_property
    def system(self) -> System | None:
        """None in format 1."""
        return System(**self._ours["system"]).called(self.given_name) if self._ours["format"] > 1 else None

    @cached_property
    def identity(self) -> tuple[str, ...]:
        """Equal for results of one system. In format 1 the model's arguments are all that is known of it."""
        return self.system.identity if self.system else (self.system_name, digest(self.model_arguments))

    @property
    def is_pinned(self) -> bool:
        return self.system is not None and self.system.is_pinned

    @property
    def _config(self) -> dict[str, Any]:
        return self.file.get("config", {})

    @property
    def commit(self) -> str | None:
        return self._config.get("model_sha") or None

    @property
    def training(self) -> str | None:
        """The number and hash of the rows that a baseline learnt this task from."""
        return self._config.get("train_data", {}).get(self.spec.name)

    @property
    def is_benchmark(self) -> bool:
        return self._ours["benchmark_data"]

    @property
    def rows(self) -> int:
        return self.file["n-samples"][self.spec.name]["effective"]

    @property
    def is_partial(self) -> bool:
        return self.rows < self.file["n-samples"][self.spec.name]["original"]

    @property
    def refused(self) -> int:
        """The rows that a server would not answer."""
        return self._ours.get("refused", 0)

    @property
    def reply_form(self) -> dict[str, Any] | None:
        return self._ours.get("replies")

    @property
    def is_sample(self) -> bool:
        return self.spec.language == SAMPLE

    @property
    def is_prompted(self) -> bool:
        """False for a system that was given the document alone."""
        return self._ours.get("prompted", self._config.get("model") not in _UNPROMPTED)

    @cached_property
    def model_arguments(self) -> dict[str, Any]:
        """Those that decide its answers."""
        given = given_arguments(self.file)
        # Format 1 merged the results of one model name at several addresses.
        return {name: value for name, value in deciding(given).items() if self.system or name != "base_url"}

    @property
    def system_name(self) -> str:
        if self.system:
            return self.system.name
        return shown_name(self._config.get("model") or "model", self.model_arguments)

    @cached_property
    def shared_values(self) -> dict[str, Any]:
        """The settings that the languages of one run have in common."""
        for_all = self._ours.get("by_language", {})
        # In one order for all languages, also where only some have a setting.
        return {name: value for name, value in self.settings.items() if name not in (*PER_TASK, *for_all)} | for_all

    @cached_property
    def shared_settings(self) -> dict[str, str]:
        return {name: spelled(value) for name, value in self.shared_values.items()}

    @property
    def sampling(self) -> str:
        """In words. Empty under greedy decoding."""
        if "sampling_seed" not in self.settings:
            return ""
        temperature = self.settings["generation"].get("temperature")
        return f"sampled at temperature {temperature}" if temperature else "sampled"

    @property
    def prompt_name(self) -> str:
        return self.settings["prompt"].partition("#")[0]

    @cached_property
    def shape(self) -> Shape:
        """With the options of this run."""
        return shape_of(
            self.spec, Options(**{name: self.settings[name] for name in OPTION_TYPES.keys() & self.settings})
        )

    @cached_property
    def step(self) -> Step | None:
        return step_of(self.system_name, self.model_arguments)

    @cached_property
    def setup(self) -> dict[str, str]:
        """The system and the shared settings, as they are shown."""
        shown = {"model": self.system_name}
        if self.system and self.system.named and not self.system.is_pinned:
            # The name is all that counts.
            return shown | self.shared_settings
        for name, value in self.model_arguments.items():
            if value != self.system_name and name != "contents":
                shown[f"model_args.{name}"] = spelled(value)
        return shown | ({"fingerprint": self.system.fingerprint} if self.system else {}) | self.shared_settings

    @cached_property
    def scores(self) -> dict[str, Estimate]:
        """Empty after --predict_only."""
        return self._scores(self.spec.name, self.rows)

    def group_scores(self, specs: Iterable[Spec]) -> dict[str, Estimate]:
        """What this file holds for the group of exactly these tasks, if anything."""
        wanted = set(specs)
        name = next((name for name, members in self.spec.family.groups.items() if set(members) == wanted), "")
        return self._scores(name, self.rows) if name in self.file["results"] else {}

    def _scores(self, name: str, rows: int) -> dict[str, Estimate]:
        stored = self.file["results"][name]
        return {
            metric: Estimate(stored[f"{metric},none"], stored[f"{metric}_stderr,none"], rows)
            for metric in self.spec.family.aggregations
            if f"{metric},none" in stored
        }

    @cached_property
    def samples_path(self) -> Path | None:
        path = samples_file(self.path, self.spec.name)
        return path if path.is_file() else None

    @property
    def has_whole_samples(self) -> bool:
        return self.samples_path is not None and count_lines(self.samples_path) == self.rows

    @property
    def _logged(self) -> Path:
        if self.samples_path is None:
            raise UserError(f"{self.path} has no samples of {self.spec.name} beside it. Run again with --log_samples.")
        return self.samples_path

    def _check_count(self, samples: int) -> None:
        if samples != self.rows:
            raise UserError(
                f"{self._logged} holds {samples} of {self.rows} samples: it was cut short. Run the task again."
            )

    @property
    def outcomes(self) -> Outcomes:
        if not self._kept:
            self.keep(read_outcomes(self._logged, self.shape, list(self.scores)))
        return self._kept[0]

    def keep(self, outcomes: Outcomes) -> None:
        self._check_count(len(outcomes.ids))
        self._kept[:] = [outcomes]

    def samples(self) -> Iterator[Sample]:
        count = 0
        for sample in read_samples(self._logged):
            count += 1
            yield sample
        self._check_count(count)

    def samples_at(self, places: Iterable[int]) -> Iterator[Sample]:
        return samples_at(self._logged, self.outcomes.offsets, places)

    def series(self, metric: str) -> Series:
        values = dict(zip(self.outcomes.ids, self.outcomes.values[metric], strict=True))
        return self.spec.series(metric, values)


def read_run(run: Path) -> list[Result]:
    """Our tasks in a folder or a results file, the oldest first."""
    results = [result for path, file in read_files(run) for result in results_in(path, file)]
    if not results:
        raise UserError(
            f"{run} holds no results of lm-eval-africa's tasks. Name a folder that was given to --output_path."
        )
    return results


def results_in(path: Path, file: dict[str, Any]) -> list[Result]:
    results = []
    for name, config in file["configs"].items():
        ours = (config.get("metadata") or {}).get("africa")
        if not (isinstance(ours, dict) and "signature" in ours):
            continue
        is_readable = ours["format"] <= RESULTS_FORMAT
        spec = _catalog(msgspec.json.encode(ours.get("benchmark"))).tasks.get(name) if is_readable else None
        if spec is None:
            raise UserError(f"{path} was written by a later lm-eval-africa. Upgrade to read it.")
        results.append(Result(spec, path, file))
    return results


@lru_cache
def _catalog(definition: bytes) -> Catalog:
    """Of a user's benchmark as a run has stored it, or else of the built-in ones."""
    try:
        benchmark = msgspec.json.decode(definition, type=Benchmark | None)
    except msgspec.ValidationError:
        return Catalog([])
    return Catalog([benchmark]) if benchmark else Catalog.including()


def marks_of(results: Sequence[Result]) -> list[str]:
    """Why these figures are not benchmark scores."""
    refused = sum(result.refused for result in results)
    on_test = [result for result in results if result.settings["split"] == "test" and not result.is_sample]
    found = {
        "sample rows": any(result.is_sample for result in results),
        "partial": any(result.is_partial for result in results),
        f"{refused:,} rows refused": refused > 0,
        **{result.settings["split"]: result.settings["split"] != "test" for result in results},
        "other data": not all(result.is_benchmark for result in on_test),
    }
    return [mark for mark, applies in found.items() if applies]


def name_of(results: Sequence[Result]) -> str:
    """Of one system's results. A name that the user gave wins over a path."""
    return next(
        (one.system_name for one in reversed(results) if one.system and one.system.named), results[0].system_name
    )


def differing(results: Iterable[Result]) -> dict[str, list[str]]:
    """The settings on which these results do not agree, each with its values."""
    results = list(results)
    # One system may have been run from several paths, and under several names.
    is_one_system = len({result.identity for result in results}) == 1
    setups = [result.shared_settings if is_one_system else result.setup for result in results]
    names = dict.fromkeys(name for setup in setups for name in setup)
    values = {name: list(dict.fromkeys(setup.get(name, "none") for setup in setups)) for name in names}
    return {name: found for name, found in values.items() if len(found) > 1}
