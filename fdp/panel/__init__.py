"""From facts to rows with predictors and outcomes, under the rules of time."""

from fdp.panel.outcomes import failed_within
from fdp.panel.snapshot import Snapshot
from fdp.panel.table import Panel, panel_of, training_panel

__all__ = ["Panel", "Snapshot", "failed_within", "panel_of", "training_panel"]
