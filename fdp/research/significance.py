"""The papers' tests. Each takes scores with a row for each block and a column for each method; higher is better."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import scikit_posthocs
from scipy import stats
from statsmodels.stats.multitest import multipletests


class Friedman(NamedTuple):
    statistic: float  # chi-squared, corrected for ties
    p: float
    iman_davenport_p: float


def mean_ranks(scores: pd.DataFrame) -> pd.Series:
    """The best method has the highest rank."""
    return scores.rank(axis=1).mean()


def friedman(scores: pd.DataFrame) -> Friedman:
    blocks, methods = scores.shape
    if (scores.nunique(axis=1) == 1).all():
        return Friedman(0.0, 1.0, 1.0)
    statistic, p = stats.friedmanchisquare(*scores.to_numpy().T)
    f = (blocks - 1) * statistic / max(blocks * (methods - 1) - statistic, 1e-12)
    return Friedman(statistic, p, stats.f.sf(f, methods - 1, (methods - 1) * (blocks - 1)))


def holm(scores: pd.DataFrame, control: str) -> pd.Series:
    """Adjusted p-values of each other method's mean rank against the control's."""
    (blocks, methods), ranks = scores.shape, mean_ranks(scores)
    z = (ranks.drop(control) - ranks[control]).abs() / np.sqrt(methods * (methods + 1) / (6 * blocks))
    return pd.Series(multipletests(2 * stats.norm.sf(z), method="holm")[1], z.index)


def nemenyi(scores: pd.DataFrame) -> pd.DataFrame:
    return scikit_posthocs.posthoc_nemenyi_friedman(scores.reset_index(drop=True).rename_axis(columns=None))


def bayesian_ab(scores: pd.DataFrame, draws: int = 100_000) -> pd.DataFrame:
    """`best`, the probability of the highest mean rank, and `loss`, the rank expected to be lost by choosing a method.

    Each method's ranks have a flat Dirichlet prior. Tied methods share the ranks that they span.
    """
    levels, rng = np.arange(1, scores.shape[1] + 1), np.random.default_rng(0)
    low, high = (scores.rank(axis=1, method=end).to_numpy()[..., None] for end in ("min", "max"))
    counts = (((low <= levels) & (levels <= high)) / (high - low + 1)).sum(axis=0)
    ranks = np.column_stack([rng.dirichlet(1 + count, draws) @ levels for count in counts])
    behind = ranks.max(axis=1, keepdims=True) - ranks
    return pd.DataFrame({"best": (behind == 0).mean(axis=0), "loss": behind.mean(axis=0)}, scores.columns)
