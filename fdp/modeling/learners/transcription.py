"""scikit-learn's trees written as a LightGBM model, which stores them as text and computes their SHAP values."""

from collections.abc import Iterable
from typing import Any

import numpy as np

# LightGBM's `decision_type`: bit 1 sends a gap to the left, and bit 3 says that NaN is a gap and not zero.
_GAP_LEFT, _NAN_IS_GAP = 2, 8


def transcribe(trees: Iterable[tuple[Any, np.ndarray]], columns: int, gaps_are_zero: bool) -> bytes:
    """The sum of the trees, each given as its `tree_` and a value for each of its nodes."""
    header = {
        "version": ["v4"],
        "num_class": [1],
        "num_tree_per_iteration": [1],
        "label_index": [0],
        "max_feature_idx": [columns - 1],
        "objective": ["regression"],
        "feature_names": [f"Column_{number}" for number in range(columns)],
        "feature_infos": ["none"] * columns,
    }
    blocks = [_block({"Tree": [n]} | _fields(tree, values, gaps_are_zero)) for n, (tree, values) in enumerate(trees)]
    return "\n\n".join(["tree\n" + _block(header), *blocks, "end of trees\n"]).encode()


def _block(fields: dict[str, Any]) -> str:
    return "\n".join(f"{key}={' '.join(map(str, np.asarray(values).tolist()))}" for key, values in fields.items())


def _fields(tree: Any, values: np.ndarray, gaps_are_zero: bool) -> dict[str, Any]:
    leaf = tree.children_left < 0
    inner = ~leaf
    number = np.where(leaf, -leaf.cumsum(), inner.cumsum() - 1)  # leaves count down from -1
    gaps = _NAN_IS_GAP + _GAP_LEFT * tree.missing_go_to_left[inner].astype(int)
    return {
        "num_leaves": [leaf.sum()],
        "num_cat": [0],
        "split_feature": tree.feature[inner],
        "threshold": np.nan_to_num(tree.threshold[inner], posinf=1e300),  # infinite where only gaps are split off
        "decision_type": 0 * gaps if gaps_are_zero else gaps,
        "left_child": number[tree.children_left[inner]],
        "right_child": number[tree.children_right[inner]],
        "leaf_value": values[leaf],
        "leaf_count": tree.n_node_samples[leaf],
        "internal_count": tree.n_node_samples[inner],
        "shrinkage": [1],
    }
