"""Pruning, on made-up scores."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lm_eval_africa.engines.search import Job, Needs, Search
from lm_eval_africa.engines.tree import label_tree
from lm_eval_africa.prompting.tokenizing import Tokens

label_sets = st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=4).map(tuple), min_size=2, max_size=20).map(
    tuple
)


def searched(tree, edges, needs):
    search = Search(Job(Tokens((), 0, [1]), tree, needs))
    nodes = search.job.certain_nodes()
    while nodes:
        for node in nodes:
            search.take(node, [(edges[(*tree.paths[node], token)], False) for token in tree.children[node]])
        nodes = search.next_nodes()
    return search.ranking()


@given(label_sets, st.integers(0, 2**32), st.booleans())
def test_the_best_and_the_gold_label_are_exact_and_every_bound_holds(labels, seed, calibrate):
    random, tree = np.random.default_rng(seed), label_tree(labels)
    # Whole numbers, so that there are ties.
    edges = {label[:end]: -float(random.integers(4)) for label in labels for end in range(1, len(label) + 1)}
    true = np.array([sum(edges[label[:end]] for end in range(1, len(label) + 1)) for label in labels])
    priors = -random.integers(6, size=len(labels)) * float(calibrate)
    needs = Needs([int(random.integers(len(labels)))], priors)
    ranking = searched(tree, edges, needs)
    exact = sorted(set(range(len(labels))) - set(ranking.pruned))
    assert ranking.log_probabilities[exact] == pytest.approx(true[exact]) and needs.gold[0] in exact
    assert (ranking.log_probabilities >= true).all() and needs.are_met_by(ranking)
    assert (ranking.log_probabilities - priors).argmax() == (true - priors).argmax()
    assert searched(tree, edges, None).log_probabilities == pytest.approx(true)
    other = Needs([], -priors)
    both = searched(tree, edges, other).completed_by(ranking)
    assert needs.are_met_by(both) and other.are_met_by(both)
