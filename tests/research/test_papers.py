"""The papers' printed statistics, from their printed tables."""

from pathlib import Path

import pandas as pd
import pytest

from fdp.research.measures import classification
from fdp.research.significance import bayesian_ab, friedman, holm, mean_ranks, nemenyi

SETS = ["historical", "forecast", "all"]


def analysts(model=None):
    """Table 3 of the paper on analysts' forecasts."""
    table = pd.read_csv(Path(__file__).with_name("analyst_auc.csv"))
    table = table[table["model"] == model] if model else table
    return table.pivot(index=["dataset", "model"], columns="indicators", values="auc")[SETS]


def costs(measure):
    """Table 7 of the paper on costs."""
    return pd.read_csv(Path(__file__).with_name("cost_metrics.csv")).pivot(
        index="dataset", columns="model", values=measure
    )


def test_confusion_matrix_of_the_cleaned_cart():
    measures = classification(tn=26_217, fp=7, fn=2_626, tp=71_319)
    printed = [round(100 * measures[name], 2) for name in ("accuracy", "sensitivity", "specificity", "precision", "f1")]
    assert printed == [97.37, 96.45, 99.97, 99.99, 98.19]


def test_errors_and_cost_count_a_missed_failure_as_type_one():
    measures = classification(tn=239, fp=11, fn=8, tp=242, cost=10)  # the fuzzy model, one year ahead
    assert (measures["accuracy"], measures["type_1_error"], measures["type_2_error"]) == (0.962, 0.032, 0.044)
    assert measures["expected_cost"] == (80 + 11) / 500


@pytest.mark.parametrize(
    ("model", "p", "ranks", "adjusted"),
    [
        (None, 0, [1.9388, 1.0816, 2.9796], [0, 0]),
        ("AdaBoost", 0, [1.8571, 1.1429, 3], [0.0325, 0.0010]),
        ("CART", 0, [2, 1, 3], [0.0614, 0.0004]),
        ("CatBoost", 0, [2.1429, 1, 2.8571], [0.1814, 0.0010]),
        ("MLP", 0.0002, [1.5714, 1.4286, 3], [0.0075, 0.0066]),
    ],
)
def test_friedman_with_holm_gives_table_4(model, p, ranks, adjusted):
    scores = analysts(model)
    assert round(friedman(scores).iman_davenport_p, 4) == p
    assert mean_ranks(scores).round(4).tolist() == ranks
    assert holm(scores, "all").round(4).tolist() == adjusted


@pytest.mark.parametrize(
    ("model", "best", "loss"),
    [
        (None, [0, 0, 1], [0.9818, 1.7888, 0]),
        ("CatBoost", [0.0347, 0.0002, 0.9652], [0.5067, 1.3041, 0.0045]),
        ("MLP", [0.0009, 0.0007, 0.9984], [1.0003, 1.1003, 0.0002]),
    ],
)
def test_bayesian_test_gives_table_5_within_sampling_error(model, best, loss):
    test = bayesian_ab(analysts(model))
    assert test["best"].tolist() == pytest.approx(best, abs=0.003)
    assert test["loss"].tolist() == pytest.approx(loss, abs=0.004)
    assert test["loss"]["all"] == pytest.approx(loss[2], abs=0.0004)


def test_friedman_with_nemenyi_gives_table_8():
    precision, f1, sensitivity = (friedman(costs(measure)) for measure in ("precision", "f1", "sensitivity"))
    assert (round(precision.statistic, 2), round(precision.p, 5)) == (12.00, 0.03479)
    assert (round(f1.statistic, 2), round(f1.p, 5)) == (10.43, 0.06396)
    assert round(sensitivity.statistic, 2) == 10.35  # the paper prints 10.04, which its rounded table does not give
    assert round(nemenyi(costs("precision")).loc["CatBoost", "AdaBoost"], 3) == 0.052


def test_methods_that_tie_everywhere_do_not_differ():
    scores = pd.DataFrame(0.5, range(4), list("abc"))
    assert friedman(scores).p == 1
    assert bayesian_ab(scores)["best"].tolist() == pytest.approx([1 / 3] * 3, abs=0.01)
