"""The artifacts and record fields that every kind of run has."""

import platform
from collections.abc import Mapping
from dataclasses import asdict
from functools import cache
from importlib.metadata import version
from pathlib import Path

from endow_exp.analysis.bootstrap import INTERVAL_VERSION
from endow_exp.config.component_loader import get_import_directory
from endow_exp.config.job import Job
from endow_exp.core.redaction import redact_config
from endow_exp.pipeline.generation import CachedModelClient
from endow_exp.records import artifact_names
from endow_exp.records.schema import (
    RECORD_FORMAT,
    ModelUsage,
    RunRecord,
    SettingEntry,
    UsageTotals,
    create_setting_entry,
)
from endow_exp.records.writer import Row, RunWriter

_RECORDED_LIBRARIES = (
    "endow-exp",
    "torch",
    "transformers",
    "piper-tts",
    "onnxruntime",
    "rir-generator",
    "spacy",
    "jiwer",
    "whisper-normalizer",
    "rouge-score",
    "numpy",
    "scipy",
    "openai",
    "mlflow",
    "hydra-core",
)
_STORED_COMPLETION_FIELDS = {"cached_input_tokens": "discounted_tokens"}
"""The stored name of each field of `Completion` that is not stored under its own."""


@cache
def get_library_versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{library: version(library) for library in _RECORDED_LIBRARIES}}


def write_config(job: Job, output_directory: Path) -> None:
    RunWriter(output_directory).write_config(redact_config(job.resolved_config))


def build_run_record(
    job: Job,
    clients: Mapping[str, CachedModelClient],
    model_entry: SettingEntry,
    extra_settings: Mapping[str, SettingEntry],
) -> RunRecord:
    """Return the common fields. `extra_settings` are the `setting` entries specific to the kind of run."""
    dataset_digest = job.task.dataset.digest
    identities = {group: component.cache_identity for group, component in job.components.items()}
    import_directories = {get_import_directory(component) for component in job.components.values()}
    return RunRecord(
        format=RECORD_FORMAT,
        seed=job.config.seed,
        setting={
            "task": create_setting_entry(job.names["task"], job.task.cache_identity),
            "data": SettingEntry(name=dataset_digest[:6], key=dataset_digest),
            **extra_settings,
            "withheld": create_setting_entry(job.config.withheld),
            "interval": create_setting_entry(job.config.interval),
            "interval_version": create_setting_entry(INTERVAL_VERSION),
        },
        model=model_entry,
        cleaner=create_setting_entry(job.names["cleaner"], identities.get("cleaner"), identities.get("corrector")),
        usage={role: _get_model_usage(client) for role, client in clients.items()},
        identities=identities,
        versions=get_library_versions(),
        working_directory=str(Path.cwd()),
        imports=sorted(directory for directory in import_directories if directory),
        names=job.names,
        config=redact_config(job.resolved_config),
    )


def build_completion_tables(clients: Mapping[str, CachedModelClient]) -> dict[str, list[Row]]:
    """Return rows by artifact name. A prefix, often a whole transcript, is stored once and referenced by index."""
    prefix_indices: dict[str, int] = {}
    completion_rows: list[Row] = []
    for role, client in clients.items():
        for prompt, completion in client.completions.items():
            prefix_index = prefix_indices.setdefault(prompt.prefix, len(prefix_indices))
            fields = {_STORED_COMPLETION_FIELDS.get(name, name): value for name, value in completion._asdict().items()}
            origin = client.origins.get_row_fields(prompt)
            completion_rows.append({"role": role, **origin, "start": prefix_index, "rest": prompt.suffix, **fields})
    prefix_rows: list[Row] = [{"start": index, "text": prefix} for prefix, index in prefix_indices.items()]
    return {artifact_names.COMPLETIONS: completion_rows, artifact_names.PROMPT_PREFIXES: prefix_rows}


def _get_model_usage(client: CachedModelClient) -> ModelUsage:
    return ModelUsage(
        used=UsageTotals(**asdict(client.compute_total_usage())), spent=UsageTotals(**asdict(client.spent_usage))
    )
