"""Classical models on character 1- to 3-gram counts, set up as in Adelani et al. 2023."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.neural_network import MLPClassifier

from lm_eval_africa.errors import UserError, unknown


def _xgboost() -> Any:
    try:
        from xgboost import XGBClassifier
    except ImportError:
        raise UserError("name=xgboost needs XGBoost. Install lm-eval-africa with its `baselines` extra.") from None
    return XGBClassifier()


_ESTIMATORS: dict[str, Callable[[], Any]] = {
    "naive_bayes": MultinomialNB,
    "mlp": lambda: MLPClassifier(random_state=1, max_iter=300),
    "xgboost": _xgboost,
}


def estimator(name: str) -> Any:
    if name not in _ESTIMATORS:
        raise UserError(unknown("baseline", name, _ESTIMATORS))
    return _ESTIMATORS[name]()


class Baseline:
    """As in the paper, the vocabulary comes from train and dev, and the weights from train alone."""

    def __init__(self, name: str, train: Sequence[str], labels: Sequence[str], dev: Sequence[str]) -> None:
        self._counter = CountVectorizer(analyzer="char_wb", ngram_range=(1, 3))
        counts = self._counter.fit_transform([*train, *dev])[: len(train)]
        classes, targets = np.unique(labels, return_inverse=True)
        self._labels: list[str] = classes.tolist()
        self._estimator = estimator(name).fit(counts, targets)

    def scores(self, texts: Sequence[str]) -> list[dict[str, float]]:
        counts = self._counter.transform(texts)
        if isinstance(self._estimator, MultinomialNB):
            # Its probabilities underflow on long articles.
            logs = self._estimator.predict_log_proba(counts)
        else:
            logs = np.log(np.maximum(self._estimator.predict_proba(counts), np.finfo(np.float32).tiny))
        return [dict(zip(self._labels, row, strict=False)) for row in logs.tolist()]
