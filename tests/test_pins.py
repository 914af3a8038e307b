import json

import pins
import pytest


@pytest.mark.parametrize("task", pins.CASES)
def test_prompts_signatures_predictions_and_scores_move_only_with_the_version(task, request):
    if "sample" not in task:
        request.getfixturevalue("data")
    key, found = pins.measured(task)
    assert found == json.loads(pins.FILE.read_text()).get(key), "Raise the task's version, then run tests/pins.py."
