"""African-language benchmarks for lm-evaluation-harness."""

# Python imports this file at every start, so it imports nothing itself.


def register() -> None:
    """Turn the plugin on where Python does not read start-up files. Calling it again does nothing."""
    from lm_eval_africa.harness.hook import install

    install()
