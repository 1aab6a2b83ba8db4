"""Compares a reproduction with its original run, stage by stage."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from endow_exp.config.job import Job
from endow_exp.core.audio import Audio
from endow_exp.core.dataset import DRY
from endow_exp.records import artifact_names
from endow_exp.records.reader import Run
from endow_exp.records.schema import CurveRecord

_MAX_RELATIVE_AUDIO_ERROR = 0.01
_MAX_VALUE_LENGTH = 80
_ENVIRONMENT_KEYS = ("precision", "window", "server", "libraries", "version")
"""Identity keys that depend on the machine or the release. The job still runs, and its results show any effect."""
_ROW_KEY_FIELDS = ("level", "conversation", "utterance", "instance", "turn")
_DRY_CLIP_PREFIX = f"{artifact_names.CLIP_DIRECTORY}/{DRY}_"
_ARTIFACTS_BY_STAGE = {
    "curve": {
        "asr": artifact_names.TRANSCRIPTS,
        "cleaner": artifact_names.CLEANED_TRANSCRIPTS,
        "wer": artifact_names.ERROR_RATES,
        "model": artifact_names.COMPLETIONS,
        "metric": artifact_names.SCORES,
    },
    "probe": {"model": artifact_names.COMPLETIONS, "metric": artifact_names.OUTPUTS},
}


class StageComparison(NamedTuple):
    stage: str
    difference: str
    """Empty if the stage matches."""
    is_blocking: bool = False
    """Whether the difference in inputs prevents the reproduction."""


def compare_inputs(run: Run, job: Job) -> list[StageComparison]:
    """Return the differences in the dataset and in the component identities."""
    differences = []
    expected_digest, actual_digest = run.record.setting["data"].key, job.task.dataset.digest
    if expected_digest != actual_digest:
        description = f"the dataset has changed: its digest was {expected_digest[:12]}, and is {actual_digest[:12]}"
        differences.append(StageComparison("data", description, is_blocking=True))
    for group, component in job.components.items():
        # The JSON round trip converts tuples to lists, as in the stored identity.
        expected, actual = run.record.identities.get(group, {}), json.loads(json.dumps(component.cache_identity))
        for key in sorted(expected.keys() | actual.keys()):
            if expected.get(key) == actual.get(key):
                continue
            description = _describe_change(key, expected.get(key), actual.get(key))
            if key == "version":
                description = f"its definition has changed: {description}"
            # A key that the run did not record cannot show that an input has changed.
            is_blocking = key in expected and key not in _ENVIRONMENT_KEYS
            differences.append(StageComparison(group, description, is_blocking))
    return differences


def compare_results(original_run: Run, reproduced_run: Run) -> list[StageComparison]:
    """Return a comparison for each stage, in pipeline order."""
    comparisons = _compare_clips(original_run, reproduced_run)
    for stage, artifact_name in _ARTIFACTS_BY_STAGE[original_run.record.kind].items():
        if stage == "cleaner" and "cleaner" not in original_run.record.identities:
            continue
        difference = _compare_rows(*(_read_all_levels(run, artifact_name) for run in (original_run, reproduced_run)))
        comparisons.append(StageComparison(stage, difference))
    return comparisons


def is_same_audio(expected_file: Path, actual_file: Path) -> bool:
    """Compare decoded samples, because another CPU's rounding changes the bytes of an MP3."""
    expected, actual = (Audio.decode(file.read_bytes()).samples for file in (expected_file, actual_file))
    if expected.shape != actual.shape:
        return False
    return bool(np.linalg.norm(expected - actual) <= _MAX_RELATIVE_AUDIO_ERROR * np.linalg.norm(expected))


def _read_all_levels(run: Run, artifact_name: str) -> list[dict[str, Any]]:
    """Return the rows of a table, followed by those of the levels that refinement added."""
    rows = run.read_rows(artifact_name)
    refinement_name = artifact_names.REFINEMENT_TABLES.get(artifact_name)
    if refinement_name and run.has_artifact(refinement_name):
        rows += run.read_rows(refinement_name)
    return rows


def _compare_clips(original_run: Run, reproduced_run: Run) -> list[StageComparison]:
    """Compare the TTS and noise stages on the clips that both runs stored."""
    if not isinstance(original_run.record, CurveRecord):
        return []
    common_names = sorted(set(original_run.record.clips) & set(reproduced_run.curve_record.clips))
    names_by_stage = {
        "tts": [name for name in common_names if name.startswith(_DRY_CLIP_PREFIX)],
        "noise": [name for name in common_names if not name.startswith(_DRY_CLIP_PREFIX)],
    }
    comparisons = []
    for stage, names in names_by_stage.items():
        changed_names = [
            name
            for name in names
            if not is_same_audio(original_run.fetch_artifact(name), reproduced_run.fetch_artifact(name))
        ]
        if changed_names:
            difference = f"{len(changed_names)} of {len(names)} stored clips differ, such as {changed_names[0]}"
            comparisons.append(StageComparison(stage, difference))
        elif names:
            comparisons.append(StageComparison(stage, ""))
    return comparisons


def _compare_rows(expected_rows: list[dict[str, Any]], actual_rows: list[dict[str, Any]]) -> str:
    """Return a description of the first difference, or an empty string if there is none."""
    row_pairs = zip(expected_rows, actual_rows, strict=False)
    changed_pairs = [(expected, actual) for expected, actual in row_pairs if _list_changed_fields(expected, actual)]
    if not changed_pairs:
        if len(expected_rows) == len(actual_rows):
            return ""
        return f"the row count was {len(expected_rows)}, and is {len(actual_rows)}"
    expected, actual = changed_pairs[0]
    field = _list_changed_fields(expected, actual)[0]
    row_key = ", ".join(f"{name} {expected[name]}" for name in _ROW_KEY_FIELDS if name in expected)
    first_row = f"the first ({row_key})" if row_key else "the first"
    change = _describe_change(field, expected[field], actual.get(field))
    return f"{len(changed_pairs)} of {len(expected_rows)} rows differ; in {first_row}, {change}"


def _list_changed_fields(expected: dict[str, Any], actual: dict[str, Any]) -> list[str]:
    """Ignore fields that only a newer format has, and the API's prompt cache hits, which depend on earlier requests."""
    return [name for name, value in expected.items() if name != "discounted_tokens" and value != actual.get(name)]


def _describe_change(name: str, expected: object, actual: object) -> str:
    return f"{name} was {_format_value(expected)}, and is {_format_value(actual)}"


def _format_value(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _MAX_VALUE_LENGTH else text[: _MAX_VALUE_LENGTH - 1] + "…"
