"""The papers' ways of balancing failures and survivors, by name. They are given training rows only."""

from dataclasses import dataclass

import numpy as np

from fdp.errors import InputError
from fdp.modeling.extra import load, require
from fdp.modeling.preparation import Matrix

NEIGHBOURS = 5


@dataclass(frozen=True)
class Resampler:
    label: str
    sampler: str  # imported only when it is used
    synthetic: bool = True  # makes new rows between neighbours
    cost_sensitive: bool = False  # weights make up the imbalance that is left


RESAMPLERS = {
    "undersampling": Resampler("Undersampling", "imblearn.under_sampling:RandomUnderSampler", synthetic=False),
    "oversampling": Resampler("Oversampling", "imblearn.over_sampling:RandomOverSampler", synthetic=False),
    "smote": Resampler("SMOTE", "imblearn.over_sampling:SMOTE"),
    "borderline_smote": Resampler("Borderline-SMOTE", "imblearn.over_sampling:BorderlineSMOTE"),
    "adasyn": Resampler("ADASYN", "imblearn.over_sampling:ADASYN"),
    "kmeans_smote": Resampler("k-means SMOTE", "imblearn.over_sampling:KMeansSMOTE"),
    "corrov_csen": Resampler("CorrOV-CSEn", "fdp.modeling.corrov:CorrOV", cost_sensitive=True),
}


def check(name: str) -> None:
    if name == "none":
        return
    if name not in RESAMPLERS:
        raise InputError(f"There is no resampling {name!r}. Choose from none, {', '.join(RESAMPLERS)}.")
    require(f"The resampling {name}", RESAMPLERS[name].sampler.partition(".")[0])


def resample(name: str, x: Matrix, y: np.ndarray, seed: int) -> tuple[Matrix, np.ndarray, np.ndarray | None]:
    """The rows, their labels, and their weights if they need any."""
    check(name)
    method, fewest = RESAMPLERS[name], np.bincount(y, minlength=2).min()
    sampler = load(method.sampler)(random_state=seed)
    if not method.synthetic:
        rows, labels = sampler.fit_resample(x, y)
        return rows, labels, None
    if fewest <= NEIGHBOURS:
        raise InputError(f"{method.label} needs at least {NEIGHBOURS + 1} failures and as many survivors to train on.")
    if np.isnan(x).any():
        raise InputError(f"{method.label} cannot work with missing values: choose an imputation.")
    if name == "kmeans_smote":
        # By default it wants clusters in which half the firms fail, which real portfolios do not have.
        sampler.set_params(cluster_balance_threshold=fewest / len(y), density_exponent=1.0)
    # Unscaled, the column with the largest unit would choose the neighbours.
    scaler = load("sklearn.preprocessing:StandardScaler")()
    try:
        grown, labels = sampler.fit_resample(scaler.fit_transform(x.astype("float64")), y)
    except (RuntimeError, ValueError) as error:
        raise InputError(f"{method.label} cannot balance these rows: {error}") from None
    new = (grown[len(x) :] * scaler.scale_ + scaler.mean_).astype("float32")
    return (
        np.vstack([x, new]),
        labels,
        (len(labels) / 2 / np.bincount(labels))[labels] if method.cost_sensitive else None,
    )
