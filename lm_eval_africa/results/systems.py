"""Results gathered into the rows of a table: one model under one set of settings, over languages."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from lm_eval_africa.metrics.resampling import bootstrap, combine, point, stderr
from lm_eval_africa.prompting.catalog import Family
from lm_eval_africa.results.runs import Estimate, Result, differing

# Settings that differ between any two models.
_OF_THE_MODEL = ("model", "window", "special_tokens", "chat", "reasoning", "generation")
_OF_SHOTS = {"sampler", "shot_language", "shot_words", "multiturn", "seed"}


@dataclass(eq=False)
class System:
    results: dict[str, Result] = field(default_factory=dict)
    label: str = ""

    @property
    def first(self) -> Result:
        return next(iter(self.results.values()))

    @property
    def marks(self) -> list[str]:
        """Why these figures are not benchmark scores."""
        results = self.results.values()
        split = self.first.settings["split"]
        found = {
            "sample rows": self.first.is_sample,
            "partial": any(result.is_partial for result in results),
            split: split != "test",
            "other data": split == "test" and not self.first.is_sample and not all(r.is_benchmark for r in results),
        }
        return [mark for mark, applies in found.items() if applies]

    def takes(self, result: Result) -> bool:
        alike = (result.setup, result.is_sample) == (self.first.setup, self.first.is_sample)
        known = self.results.get(result.spec.language, result)
        return alike and (known.signature, known.scores) == (result.signature, result.scores)

    def mean(self, metric: str, without: str | None = None) -> Estimate | None:
        """As a group of these languages reports it. None where that takes samples that were not logged."""
        results = [result for code, result in self.results.items() if code != without]
        if len(results) < 2:
            return results[0].scores[metric] if results else None
        scores = [result.scores[metric] for result in results]
        rows = sum(score.rows for score in scores)
        if len({result.path for result in results}) == 1:
            stored = results[0].group_scores(result.spec for result in results)
            if metric in stored:
                return stored[metric]._replace(rows=rows)
        if all(result.samples_path for result in results):
            series = [result.series(metric) for result in results]
            return Estimate(point(series), stderr(combine(series, bootstrap(series))), rows)
        if self.first.spec.family.aggregations[metric].pooled:
            return None
        errors = [score.stderr for score in scores]
        # Translations err together. Without samples, take them to do so fully, which can only widen the interval.
        parallel = len({result.spec.population for result in results}) == 1
        error = fmean(errors) if parallel else math.hypot(*errors) / len(errors)
        return Estimate(fmean(score.value for score in scores), error, rows)


def by_family(results: Iterable[Result]) -> dict[Family, list[System]]:
    families: dict[Family, list[System]] = defaultdict(list)
    alike: dict[object, list[System]] = defaultdict(list)
    for result in results:
        candidates = alike[result.spec.family, tuple(result.setup.items())]
        system = next((system for system in candidates if system.takes(result)), None)
        if system is None:
            candidates.append(system := System())
            families[result.spec.family].append(system)
        system.results[result.spec.language] = result
    for systems in families.values():
        _label(systems)
    return dict(sorted(families.items(), key=lambda entry: entry[0].name))


def _label(systems: Sequence[System]) -> None:
    """The model's name, and every setting that tells its row from another."""
    results = [system.first for system in systems]
    prompted = [result for result in results if result.is_prompted]
    by_model = defaultdict(list)
    for result in results:
        by_model[result.model].append(result)
    of_model = {model: set(differing(own)) for model, own in by_model.items()}
    of_protocol = {name for name in differing(prompted) if not name.startswith(_OF_THE_MODEL)}
    of_protocol |= differing(results).keys() & {"input", "max_words", "labels", "gold", "split"}
    # The shots' options are set whenever there are shots, so they tell nothing unless they vary among those runs.
    silent = {"model", "num_fewshot", *_OF_SHOTS - differing(r for r in results if r.settings["shots"]).keys()}
    # A prompt's hash matters only where two prompts have one name.
    stems = Counter(prompt.partition("#")[0] for prompt in {result.setup["prompt"] for result in results})
    for system in systems:
        first = system.first
        stem = first.setup["prompt"].partition("#")[0]
        setup = first.setup | ({"prompt": stem} if stems[stem] == 1 else {})
        shots = sorted({result.settings["shots"] for result in system.results.values()})
        parts = [f"{shots[0]}-shot" if len(shots) == 1 else f"{shots[0]} to {shots[-1]} shots"] * first.is_prompted
        varied = (of_model[first.model] | of_protocol) - silent - (set() if first.is_prompted else {"prompt"})
        parts += [f"{name} {value}" for name, value in setup.items() if name in varied]
        system.label = first.model + (f" ({', '.join(parts)})" if parts else "")
    labels = Counter(system.label for system in systems)
    for system in systems:
        system.label += f" in {system.first.path.parent}" if labels[system.label] > 1 else ""
