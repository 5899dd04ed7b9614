"""Items, ratios, rules and scores, each declared once."""

from fdp.catalog import changes, forecasts, market, ratios  # importing them fills `ratio.RATIOS`

__all__ = ["changes", "forecasts", "market", "ratios"]
