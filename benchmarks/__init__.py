"""Timings and accuracy checks. Each module runs as `python -m benchmarks.NAME`."""

import endow_exp  # noqa: F401  (quiets the libraries before they load)
