"""The five papers' experiments: one bench, and a short declaration of each study in `studies`."""

NAMES = ("quality", "raw-items", "forecasts", "costs", "dynamics")
