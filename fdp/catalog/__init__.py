"""Items, ratios, rules and scores, each declared once."""

from fdp.catalog import forecasts, market, ratios  # importing them fills `ratio.RATIOS`

__all__ = ["forecasts", "market", "ratios"]
