"""African-language benchmarks for lm-evaluation-harness."""

# Python imports this file at every start, so it imports nothing itself.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from os import PathLike

    from pandas import DataFrame

    # A folder that was given to --output_path, a results file, or a list of them.
    Runs = str | PathLike[str] | Iterable[str | PathLike[str]]


def register() -> None:
    """Turn the plugin on where Python does not read start-up files. Calling it again does nothing."""
    from lm_eval_africa.harness.hook import install

    install()


def scores(*runs: "Runs", means: bool = False) -> "DataFrame":
    """A row for each system, task and metric, as fractions. `means` adds the means over languages."""
    from lm_eval_africa.results import frames

    return frames.scores(runs, means)


def examples(*runs: "Runs") -> "DataFrame":
    """A row for each system and example, of runs that were made with --log_samples."""
    from lm_eval_africa.results import frames

    return frames.examples(runs)


def compare(*runs: "Runs", metric: str | None = None) -> "DataFrame":
    """Paired tests of each later run (`b`) against each earlier one (`a`), by task and overall."""
    from lm_eval_africa.results import frames

    return frames.compare(runs, metric)
