"""fdp: an early-warning system for corporate financial distress."""

import os

# Prefect and Evidently read these when they are first imported, so they are set before anything else can.
os.environ["DO_NOT_TRACK"] = "1"
os.environ["PREFECT_SERVER_ANALYTICS_ENABLED"] = "false"
# OpenMP threads that spin while they wait make LightGBM many times slower beside Postgres and Prefect.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
