"""Environment variables that libraries read when they are imported."""

import os
import sys

_TELEMETRY_DEFAULTS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "RAY_USAGE_STATS_ENABLED": "0",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "TRAINER_TELEMETRY": "0",
    "DISABLE_SAFETENSORS_CONVERSION": "1",
}
_RUNTIME_DEFAULTS = {
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    # An unreachable tracking server fails after about 15 s. MLflow's default takes four minutes.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "3",
    "TRANSFORMERS_VERBOSITY": "error",
    "HF_HUB_VERBOSITY": "error",
    "TOKENIZERS_PARALLELISM": "false",
}


def configure_environment() -> None:
    """Set defaults for the variables that the user has not set."""
    for name, value in (_TELEMETRY_DEFAULTS | _RUNTIME_DEFAULTS).items():
        os.environ.setdefault(name, value)
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
