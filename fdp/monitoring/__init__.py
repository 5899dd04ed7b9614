"""Has the portfolio changed since last year, and how far is it from what the model learnt on?"""

from fdp.monitoring.drift import check, warm_up, watched

__all__ = ["check", "warm_up", "watched"]
