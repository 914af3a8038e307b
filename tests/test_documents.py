from collections import Counter

import pytest
from support import plan


@pytest.mark.parametrize("task", ["masakhanews_yor", "masakhanews_hau", "massive_sw-KE"])
def test_every_prefix_has_about_the_whole_sets_label_shares(made_up, task):
    served = plan(task)
    labels = [row[served.shape.gold_key] for row in served.documents]
    whole = Counter(labels)
    for size in (10, 40, 100, 130):
        part = Counter(labels[:size])
        assert max(abs(part[label] - size * count / len(labels)) for label, count in whole.items()) < 1.5


def test_locales_are_served_in_one_order(made_up):
    orders = [[row["id"] for row in plan(f"massive_{code}").documents] for code in ("sw-KE", "ja-JP")]
    assert orders[0] == orders[1]
