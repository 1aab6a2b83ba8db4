"""Measure how much speech-recognition error a language task survives."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from endow_exp.core import environment

if TYPE_CHECKING:
    from endow_exp.analysis.curve_metrics import auc, ces, ntp
    from endow_exp.cleaner.repair import repair
    from endow_exp.sweep.explainer import explain
    from endow_exp.sweep.python_api import run_sweep
    from endow_exp.sweep.results import load_results
    from endow_exp.text.error_rates import wer

__all__ = ["auc", "ces", "explain", "load_results", "ntp", "repair", "run_sweep", "wer"]

_MODULE_BY_EXPORT = {
    "auc": "analysis.curve_metrics",
    "ces": "analysis.curve_metrics",
    "explain": "sweep.explainer",
    "load_results": "sweep.results",
    "ntp": "analysis.curve_metrics",
    "repair": "cleaner.repair",
    "run_sweep": "sweep.python_api",
    "wer": "text.error_rates",
}

environment.configure_environment()


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `import endow_exp` and `endow --help` start quickly.
    if name not in _MODULE_BY_EXPORT:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_BY_EXPORT[name]}"), name)
