import pytest
from support import Scripted, evaluate, noisy, save, signature

from lm_eval_africa.errors import UserError

LIN, SWA = "masakhanews_lin_gen", "masakhanews_swa_gen"
MAP = {"swa": {"prompt": "labels_last", "label_words": {"sports": "michezo"}}, "yor": {"max_words": 5}}


def test_each_language_has_the_signature_of_its_own_options(made_up):
    found = evaluate(Scripted(), [LIN, SWA], {"by_language": MAP, "max_words": 9}, limit=1)
    for task, options in (LIN, {}), (SWA, MAP["swa"]):
        assert signature(found, task) == signature(
            evaluate(Scripted(), task, options | {"max_words": 9}, limit=1), task
        )


def test_one_map_makes_one_row_and_one_export_and_another_map_does_not(made_up, command, tmp_path):
    a, b = (save(tmp_path / task, noisy(3), [task], {"by_language": MAP}) for task in (LIN, SWA))
    other = save(tmp_path / "other", noisy(3), [SWA], {"by_language": {"swa": {"prompt": "question"}}})
    for runs, rows in ([a, b], 1), ([a, other], 2):
        assert command("report", *runs, "-o", tmp_path / "r.md")[0] == 0
        assert (tmp_path / "r.md").read_text().count("| m ") == rows
        assert command("export", "model-card", *runs, "-o", tmp_path / "card.md")[0] == (0 if rows == 1 else 2)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"sw": {"max_words": 3}}, "Did you mean 'swa'"),
        ({"swa": {"format": "tags"}}, "applies to slot generation"),
        ({"swa": {"split": "validation"}}, "holds for the whole run"),
        ({"swa": "labels_last"}, "by_language cannot be"),
        ({"yor": {"prompt": "gone.jinja"}}, "gone.jinja"),
    ],
)
def test_a_mistake_in_the_map_stops_the_run_before_the_model_is_asked(made_up, given, message):
    lm = Scripted()
    with pytest.raises(UserError, match=message):
        evaluate(lm, SWA, {"by_language": given}, limit=1)
    assert not lm.seen
