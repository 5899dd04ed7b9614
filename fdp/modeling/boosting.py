"""LightGBM and CatBoost as members of a model, stored in their own formats.

Each fit takes one thread, so that it gives the same trees on any machine; `fit` runs several side by side.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np

from fdp.modeling.preparation import Matrix

# Failures are few, so both are held back hard: small trees, few columns each, and a heavy penalty on leaf values.
LIGHTGBM = {
    "objective": "cross_entropy",
    "num_leaves": 12,
    "extra_trees": True,
    "lambda_l2": 20,
    "max_bin": 63,
}
CATBOOST = {
    "loss_function": "CrossEntropy",
    "depth": 5,
    "l2_leaf_reg": 20,
    "border_count": 32,
    "leaf_estimation_iterations": 1,
}
_MANY_ROWS = 1500


def _pace(trees: int, rows: int) -> dict[str, float]:
    """A large sample is less noisy, and goes the same way in half as many steps."""
    stride = 2 if rows > 20_000 else 1
    return {"n_estimators": trees // stride, "learning_rate": 0.04 * stride}


def _share(usual: float, x: Matrix) -> float:
    """Of the columns, but never fewer than seven."""
    return min(max(usual, 7 / x.shape[1]), 1)


class LightGBM:
    def __init__(self, booster: Any) -> None:
        self.booster = booster

    @classmethod
    def fit(cls, x: Matrix, target: np.ndarray, weight: np.ndarray, seed: int) -> Self:
        import lightgbm

        fixed = {"seed": seed, "num_threads": 1, "deterministic": True, "force_col_wise": True, "verbose": -1}
        sized = _pace(600, len(x)) | {"feature_fraction": _share(0.15, x)}
        return cls(lightgbm.train(LIGHTGBM | sized | fixed, lightgbm.Dataset(x, target, weight=weight)))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        import lightgbm

        return cls(lightgbm.Booster(model_str=data.decode()))

    def margin(self, x: Matrix) -> np.ndarray:
        return self.booster.predict(x, raw_score=True, num_threads=1)

    def contributions(self, x: Matrix) -> np.ndarray:
        """Rows that fall on the same side of each split of a tree share its SHAP values, so each is asked for once."""
        if len(x) < _MANY_ROWS or np.isnan(x).any():
            return self._shap(x)
        values, by_column = np.zeros(x.shape[::-1]), np.ascontiguousarray(x.T, "float64")
        for number, tree in enumerate(self.booster.dump_model()["tree_info"]):
            if splits := list(_splits(tree["tree_structure"])):
                sides = sum((by_column[column] <= at) * (1 << bit) for bit, (column, at) in enumerate(splits))
                _, first, alike = np.unique(sides, return_index=True, return_inverse=True)
                shap = self._shap(x[first], start_iteration=number, num_iteration=1)
                for column in {column for column, _ in splits}:
                    values[column] += shap[alike, column]
        return values.T

    def _shap(self, x: Matrix, **trees: int) -> np.ndarray:
        return self.booster.predict(x, pred_contrib=True, num_threads=1, **trees)[:, :-1]

    def to_bytes(self) -> bytes:
        return self.booster.model_to_string().encode()


def _splits(node: dict[str, Any]) -> Iterator[tuple[int, float]]:
    if "split_feature" in node:
        yield node["split_feature"], node["threshold"]
        yield from _splits(node["left_child"])
        yield from _splits(node["right_child"])


class CatBoost:
    def __init__(self, booster: Any) -> None:
        self.booster = booster

    @classmethod
    def fit(cls, x: Matrix, target: np.ndarray, weight: np.ndarray, seed: int) -> Self:
        import catboost

        fixed = {"random_seed": seed, "thread_count": 1, "allow_writing_files": False, "logging_level": "Silent"}
        pool = catboost.Pool(np.asfortranarray(x), target, weight=weight, thread_count=1)
        return cls(catboost.CatBoost(CATBOOST | _pace(450, len(x)) | {"rsm": _share(0.1, x)} | fixed).fit(pool))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        import catboost

        return cls(catboost.CatBoost().load_model(blob=data))

    def margin(self, x: Matrix) -> np.ndarray:
        return self.booster.predict(np.asfortranarray(x), prediction_type="RawFormulaVal", thread_count=1)

    def contributions(self, x: Matrix) -> np.ndarray:
        import catboost

        pool = catboost.Pool(np.asfortranarray(x), thread_count=1)
        return self.booster.get_feature_importance(pool, type="ShapValues", thread_count=1)[:, :-1]

    def to_bytes(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder:  # CatBoost saves only to a file
            self.booster.save_model(str(path := Path(folder, "model.cbm")))
            return path.read_bytes()
