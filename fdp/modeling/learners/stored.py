"""Fitted learners as members of a model: in their libraries' own formats or as plain numbers, never pickled."""

from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel
from scipy.special import logit

from fdp.modeling import boosting
from fdp.modeling.learners.transcription import transcribe
from fdp.modeling.preparation import Matrix

_SUREST = 0.001  # a pure leaf is not certainty
_ORDERS = 4


class LightGBM(boosting.LightGBM):
    @classmethod
    def of(cls, learner: Any, x: Matrix) -> Self:
        return cls(learner.booster_)


class CatBoost(boosting.CatBoost):
    @classmethod
    def of(cls, learner: Any, x: Matrix) -> Self:
        return cls(learner)


class XGBoost:
    def __init__(self, booster: Any) -> None:
        self.booster = booster

    @classmethod
    def of(cls, learner: Any, x: Matrix) -> Self:
        return cls(learner.get_booster())

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        import xgboost

        return cls(xgboost.Booster({"nthread": 1}, model_file=bytearray(data)))

    def margin(self, x: Matrix) -> np.ndarray:
        return self.booster.inplace_predict(x, predict_type="margin").astype("float64")

    def contributions(self, x: Matrix) -> np.ndarray:
        import xgboost

        return self.booster.predict(xgboost.DMatrix(x, nthread=1), pred_contribs=True)[:, :-1].astype("float64")

    def to_bytes(self) -> bytes:
        return bytes(self.booster.save_raw("ubj"))


class Boosted(boosting.LightGBM):
    """Gradient boosting or AdaBoost, whose log-odds are a sum of trees."""

    @classmethod
    def of(cls, learner: Any, x: Matrix) -> Self:
        ensemble = learner[-1]
        if hasattr(ensemble, "estimator_weights_"):
            say = 2 * ensemble.estimator_weights_ / ensemble.estimator_weights_.sum()
            trees = [
                (tree.tree_, weight * (2 * tree.tree_.value[:, 0].argmax(axis=1) - 1))
                for tree, weight in zip(ensemble.estimators_, say, strict=False)  # it may have stopped early
            ]
        else:
            trees = [(t.tree_, ensemble.learning_rate * t.tree_.value[:, 0, 0]) for t in ensemble.estimators_[:, 0]]
            trees[0] = (trees[0][0], trees[0][1] + logit(ensemble.init_.class_prior_[1]))
        return cls.from_bytes(transcribe(trees, x.shape[1], gaps_are_zero=True))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        member = super().from_bytes(data)
        member.text = data
        return member

    text: bytes  # LightGBM would write it back with fields that it then refuses to read

    def to_bytes(self) -> bytes:
        return self.text


class Forest(Boosted):
    """One tree or a forest, whose probability is a mean of trees."""

    @classmethod
    def of(cls, learner: Any, x: Matrix) -> Self:
        forest = getattr(learner, "estimators_", [learner])
        trees = [(tree.tree_, tree.tree_.value[:, 0, 1] / len(forest)) for tree in forest]
        return cls.from_bytes(transcribe(trees, x.shape[1], gaps_are_zero=False))

    def margin(self, x: Matrix) -> np.ndarray:
        return _log_odds(super().margin(x))

    def contributions(self, x: Matrix) -> np.ndarray:
        """SHAP values of the probability, stretched to add up to the change in log-odds."""
        values = self.booster.predict(x, pred_contrib=True, num_threads=1)
        shares, usual = values[:, :-1], values[:, -1]
        change = shares.sum(axis=1)
        change = np.where(np.abs(change) < 1e-9, 1e-9, change)
        return shares * ((_log_odds(usual + change) - _log_odds(usual)) / change)[:, None]


def _log_odds(probability: np.ndarray) -> np.ndarray:
    return logit(_SUREST + (1 - 2 * _SUREST) * probability)


class Network(BaseModel, frozen=True):
    """A perceptron on standardised columns; a linear model is one with no hidden layer."""

    mean: list[float]
    scale: list[float]
    weights: list[list[list[float]]]
    biases: list[list[float]]
    activation: Literal["relu", "tanh"] = "relu"

    @classmethod
    def of(cls, learner: Any, x: Matrix) -> Self:
        scaler, last = learner["scale"], learner[-1]
        linear = hasattr(last, "coef_")
        weights, biases = ([last.coef_.T], [last.intercept_]) if linear else (last.coefs_, last.intercepts_)
        return cls(
            mean=scaler.mean_.tolist(),
            scale=scaler.scale_.tolist(),
            weights=[layer.tolist() for layer in weights],
            biases=[layer.tolist() for layer in biases],
            activation=getattr(last, "activation", "relu"),
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls.model_validate_json(data)

    def to_bytes(self) -> bytes:
        return self.model_dump_json().encode()

    def margin(self, x: Matrix) -> np.ndarray:
        return self._output(self._standard(x) @ self.weights[0])

    def contributions(self, x: Matrix) -> np.ndarray:
        """Shapley values against the mean firm, from a few orders of the columns; exact for a linear model."""
        z, first = self._standard(x), np.array(self.weights[0])
        orders = [np.random.default_rng(seed).permutation(len(first)) for seed in range(_ORDERS)]
        values = np.zeros_like(z)
        for order in (*orders, *(order[::-1] for order in orders)):
            summed = np.zeros((len(z), first.shape[1]))
            before = self._output(summed)
            for column in order:
                summed += np.outer(z[:, column], first[column])
                after = self._output(summed)
                values[:, column] += after - before
                before = after
        return values / (2 * _ORDERS)

    def _standard(self, x: Matrix) -> np.ndarray:
        return (np.nan_to_num(x.astype("float64")) - self.mean) / self.scale

    def _output(self, first_layer: np.ndarray) -> np.ndarray:
        values = first_layer + self.biases[0]
        for weights, biases in zip(self.weights[1:], self.biases[1:], strict=True):
            values = (np.tanh(values) if self.activation == "tanh" else np.maximum(values, 0)) @ weights + biases
        return values[:, 0]
