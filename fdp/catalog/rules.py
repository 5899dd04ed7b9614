"""Definitions of distress that need no list of bankruptcies. Each gives 1, 0, or NaN where the items cannot say."""

from dataclasses import dataclass

import numpy as np

from fdp.catalog.ratio import Formula, Statements, Values, divide


@dataclass(frozen=True)
class Rule:
    words: str  # as a warning on the list
    needs: str
    formula: Formula


def _above(left: Values, right: Values | float) -> Values:
    return np.where(np.isnan(left) | np.isnan(right), np.nan, left > right)


def _any(*tests: Values) -> Values:
    """One test that is met decides; to decide against, every test must be known."""
    return np.where(np.fmax.reduce(tests) == 1, 1.0, np.maximum.reduce(tests))


def _negative_equity(s: Statements) -> Values:
    return _above(-s.equity, 0)


def _slovak_crisis(s: Statements) -> Values:
    thin_equity = _above(-divide(s.equity, s.total_liabilities), -0.08)
    return _any(thin_equity, _negative_equity(s), _above(s.current_liabilities - s.cash, 0.3 * s.cash))


def _half_capital_lost(s: Statements) -> Values:
    return 1 - _any(_above(0.5 * s.share_capital, -s.retained_earnings), 1 - _above(-s.retained_earnings, 0))


def _two_losses(s: Statements) -> Values:
    return 1 - _any(1 - _above(-s.net_income, 0), 1 - _above(-s.back().net_income, 0))


RULES = {
    "negative_equity": Rule("Equity is negative", "equity or total_liabilities", _negative_equity),
    "half_capital_lost": Rule(
        "Losses have consumed half the share capital", "retained_earnings and share_capital", _half_capital_lost
    ),
    "two_losses": Rule("Losses two years running", "net_income", _two_losses),
    "slovak_crisis": Rule(
        "Meets the Slovak test of a company in crisis",
        "total_liabilities, current_liabilities and cash",
        _slovak_crisis,
    ),
}
