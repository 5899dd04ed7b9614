"""Correlation-based oversampling, the first half of CorrOV-CSEn. The paper only outlines it; this is our reading."""

from typing import Self

import numpy as np
from scipy.stats import rankdata
from sklearn.base import BaseEstimator
from sklearn.neighbors import NearestNeighbors


class CorrOV(BaseEstimator):
    """A sampler in imbalanced-learn's manner, which grows the rarer class to `share` of the other.

    A row of that class is a seed if its nearest neighbours in the class covary more than its nearest in the other
    class do. Seeds are drawn in proportion to the rank of that covariance, and a new row lies between a seed and one of
    its neighbours, as in SMOTE.
    """

    def __init__(self, neighbours: int = 5, share: float = 0.5, random_state: int = 0) -> None:
        self.neighbours, self.share, self.random_state = neighbours, share, random_state

    def fit(self, x: np.ndarray, y: np.ndarray) -> Self:
        return self

    def fit_resample(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        label = np.bincount(y).argmin()
        rare, common = x[y == label], x[y != label]
        own = rare[NearestNeighbors(n_neighbors=self.neighbours).fit(rare).kneighbors(return_distance=False)]
        other = common[NearestNeighbors(n_neighbors=self.neighbours).fit(common).kneighbors(rare)[1]]
        strength = _covariance_size(own)
        seeds = np.flatnonzero(strength > _covariance_size(other))
        if not len(seeds):
            return x, y
        rng, rank = np.random.default_rng(self.random_state), rankdata(strength[seeds])
        count = max(round(self.share * len(common)) - len(rare), 0)
        drawn = rng.choice(seeds, count, p=rank / rank.sum())
        toward = own[drawn, rng.integers(self.neighbours, size=count)]
        new = rare[drawn] + rng.random((count, 1)) * (toward - rare[drawn])
        return np.vstack([x, new.astype(x.dtype)]), np.append(y, np.full(count, label, y.dtype))


def _covariance_size(neighbourhoods: np.ndarray) -> np.ndarray:
    """The Frobenius norm of each one's covariance matrix, which is that of its much smaller Gram matrix."""
    centred = neighbourhoods - neighbourhoods.mean(axis=1, keepdims=True)
    return np.linalg.norm(centred @ centred.transpose(0, 2, 1), axis=(1, 2)) / neighbourhoods.shape[1]
