"""A small network on the predictors' ranks. It is smooth where trees are steps, which sharpens the top of the list.

scikit-learn's perceptron has no dropout, fractional targets or falling learning rate, and without them it cost AUC.
"""

import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

from fdp.modeling.preparation import Matrix

HIDDEN = 32
STEPS = 700
BATCH = 256
DROPOUT = 0.4
LEARNING_RATE = 0.005
PENALTY = 14.0  # ridge, against the summed loss, so that it holds a small sample back harder
_WIDEST = 2.6  # normal score
_LEVELS = ndtr(np.linspace(-_WIDEST, _WIDEST, 41))
_CHUNK = 4096


@dataclass(frozen=True)
class RankNetwork:
    knots: np.ndarray  # for each column, some of its training values
    scores: np.ndarray  # and their normal scores
    first: np.ndarray
    bias: np.ndarray
    last: np.ndarray
    intercept: np.ndarray

    @classmethod
    def fit(cls, x: Matrix, target: np.ndarray, weight: np.ndarray, seed: int) -> Self:
        knots, scores = np.array([_ranks(column) for column in x.T]).transpose(1, 0, 2)
        z = _normal_scores(x, knots, scores).astype("float32")
        return cls(knots, scores, *_train(z, target, weight / weight.mean(), np.random.default_rng(seed)))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(**np.load(io.BytesIO(data), allow_pickle=False))

    def to_bytes(self) -> bytes:
        np.savez(buffer := io.BytesIO(), **vars(self))
        return buffer.getvalue()

    def margin(self, x: Matrix) -> np.ndarray:
        return (
            self._in_chunks(x, lambda seen: np.maximum(seen @ self.first + self.bias, 0) @ self.last) + self.intercept
        )

    def contributions(self, x: Matrix) -> np.ndarray:
        """Deep SHAP's rescale rule, against the firm that is at the median of everything."""

        def shares(seen: np.ndarray) -> np.ndarray:
            moved = seen @ self.first
            passed = np.maximum(moved + self.bias, 0) - np.maximum(self.bias, 0)
            slope = np.divide(passed, moved, out=np.zeros_like(moved), where=moved != 0)
            return (seen * ((slope * self.last) @ self.first.T)).reshape(len(seen), 3, x.shape[1]).sum(axis=1)

        return self._in_chunks(x, shares)

    def _in_chunks(self, x: Matrix, function: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        chunks = np.array_split(x, len(x) // _CHUNK + 1)
        return np.concatenate([function(_with_tails(_normal_scores(c, self.knots, self.scores))) for c in chunks])


def _ranks(column: Matrix) -> tuple[np.ndarray, np.ndarray]:
    """Tied values share their middle rank."""
    ordered = np.sort(column[~np.isnan(column)]).astype("float64")
    if not len(ordered):
        return np.zeros_like(_LEVELS), np.zeros_like(_LEVELS)
    knots = ordered[(_LEVELS * len(ordered)).astype(int)]
    middle = (np.searchsorted(ordered, knots) + np.searchsorted(ordered, knots, "right")) / 2
    return knots, np.clip(ndtri(middle / len(ordered)), -_WIDEST, _WIDEST)


def _normal_scores(x: Matrix, knots: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return np.nan_to_num(np.column_stack([np.interp(*each) for each in zip(x.T, knots, scores, strict=True)]))


def _with_tails(z: np.ndarray) -> np.ndarray:
    """Each tail gets a slope of its own."""
    return np.hstack([z, np.maximum(z - 1, 0), np.minimum(z + 1, 0)])


def _train(z: Matrix, target: np.ndarray, weight: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """Adam on the cross-entropy."""
    start = logit(np.average(target, weights=weight))
    drawn = (rng.normal(0, 0.05, (3 * z.shape[1], HIDDEN)), np.zeros(HIDDEN), rng.normal(0, 0.1, HIDDEN), [start])
    first, bias, last, intercept = parameters = [np.array(values, "float32") for values in drawn]
    means, squares = ([np.zeros_like(p) for p in parameters] for _ in range(2))
    order = np.concatenate([rng.permutation(len(z)) for _ in range(STEPS * BATCH // len(z) + 1)])
    penalty = PENALTY / len(z)
    for step, rows in enumerate(order[: STEPS * BATCH].reshape(STEPS, BATCH), 1):
        seen = _with_tails(z[rows])
        seen *= (rng.random(seen.shape, "float32") > DROPOUT) / np.float32(1 - DROPOUT)
        hidden = np.maximum(seen @ first + bias, 0)
        error = (weight[rows] * (expit(hidden @ last + intercept) - target[rows]) / BATCH).astype("float32")
        back = np.outer(error, last) * (hidden > 0)
        gradients = (seen.T @ back + penalty * first, back.sum(axis=0), error @ hidden + penalty * last, error.sum())
        for parameter, mean, square, gradient in zip(parameters, means, squares, gradients, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            parameter -= LEARNING_RATE * (1 - step / STEPS) * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-7)
    # Idle units decay toward numbers so small that arithmetic on them crawls.
    return [np.where(np.abs(p) < 1e-12, 0, p) for p in parameters]
