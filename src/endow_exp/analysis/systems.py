"""Systems: whatever a selection of runs varies, grouped by the instances that they were scored on."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np

from endow_exp.analysis.run_groups import assign_unique_names, describe_entries
from endow_exp.analysis.study import CurveKey, Study
from endow_exp.core.dataset import REFERENCE, UNCLEANED
from endow_exp.core.hashing import compute_digest
from endow_exp.metric.base import PAIRWISE
from endow_exp.metric.word_accuracy import WORD_ACCURACY
from endow_exp.records import artifact_names
from endow_exp.records.reader import Run
from endow_exp.records.schema import SettingEntry

GIVEN = "given"
"""The acoustic condition of precomputed transcripts, whose levels are systems."""
SCORE_DEFINITIONS = ("metric", "normalizer", "withheld", "macro_f1_labels", "interval", "interval_version")
"""Scores are comparable only if these settings are equal."""

_ERROR_RATE_DEFINITIONS = ("error_rate", "wer_average")
_CHECKPOINT_GROUPS = ("asr", "model")
_SNR_LEVEL = re.compile(r"(-?\d+(?:\.\d+)?)dB")


@dataclass(frozen=True, eq=False)
class System:
    name: str
    study: Study
    model: str
    cleaner: str
    level_indices: dict[str, int]
    """The index in `study.levels` of each acoustic condition, without the reference."""

    @property
    def run(self) -> Run:
        return self.study.runs[self.model, self.cleaner]

    def get_curve_key(self, metric: str) -> CurveKey:
        return CurveKey(self.model, self.cleaner, metric)


def group_studies_by_instances(studies: list[Study]) -> dict[str, list[Study]]:
    """Group the studies whose scores can be compared instance by instance."""
    if len(studies) == 1:
        return {studies[0].name: studies}
    groups: defaultdict[tuple[str, ...], list[Study]] = defaultdict(list)
    for study in studies:
        definitions = [study.record.setting[name].key for name in (*SCORE_DEFINITIONS, *_ERROR_RATE_DEFINITIONS)]
        groups[compute_instance_digest(study), *definitions].append(study)
    named_groups = {}
    for group in groups.values():
        task_name = group[0].definitions["task"]
        is_whole_task = group == [study for study in studies if study.definitions["task"] == task_name]
        named_groups[task_name if is_whole_task else " / ".join(study.name for study in group)] = group
    return named_groups


def compute_instance_digest(study: Study) -> str:
    """Digest the reference transcripts and gold answers. Unlike the dataset's digest, it ignores the hypotheses."""
    scores = study.read_curve_rows(study.models[0], UNCLEANED, artifact_names.SCORES)
    instances = scores.loc[scores["level"] == REFERENCE, ["conversation", "instance", "golds"]]
    transcript_rows = study.runs[study.models[0], UNCLEANED].read_rows(artifact_names.TRANSCRIPTS)
    texts = [row["text"] for row in transcript_rows if row["level"] == REFERENCE]
    return compute_digest(instances.to_numpy().tolist(), texts)


def build_systems(studies: list[Study]) -> list[System]:
    runs = [study.runs[model, UNCLEANED] for study in studies for model in study.models]
    differences = _describe_run_differences(runs)
    systems = []
    for study in studies:
        indices = {level: index for index, level in enumerate(study.levels) if level != REFERENCE}
        for model, cleaner in study.runs:
            run = study.runs[model, UNCLEANED]
            suffix = [] if cleaner == UNCLEANED else [f"cleaner={cleaner}"]
            if study.record.named_levels:
                for level, index in indices.items():
                    name = ", ".join([level, *differences[run], *suffix])
                    systems.append(System(name, study, model, cleaner, {GIVEN: index}))
            else:
                default_name = study.definitions["asr"] if study.primary_metric == WORD_ACCURACY else model
                name = ", ".join([*(differences[run] or [default_name]), *suffix])
                systems.append(System(name, study, model, cleaner, indices))
    return systems


def name_system_pair(first: System, second: System) -> tuple[str, str]:
    """Return the names of systems from two selections. Equal names are replaced by the settings that differ."""
    if first.name != second.name or first.study.record.named_levels:
        return first.name, second.name
    differences = _describe_run_differences([first.run, second.run])
    suffix = [] if first.cleaner == UNCLEANED else [f"cleaner={first.cleaner}"]
    if not (differences[first.run] and differences[second.run]):
        return first.name, second.name
    return ", ".join([*differences[first.run], *suffix]), ", ".join([*differences[second.run], *suffix])


def select_comparable_metric(study: Study) -> str:
    """Return the primary metric, unless that is pairwise points, which are relative to the other levels of one run."""
    return next(metric for metric in study.metrics if metric != PAIRWISE)


def parse_snr(level: str) -> float:
    match = _SNR_LEVEL.fullmatch(level)
    return float(match[1]) if match else np.nan


def _describe_run_differences(runs: list[Run]) -> dict[Run, list[str]]:
    """Name each run by its differing config groups, and by a difference in files only if the config has none."""
    entries_by_group: defaultdict[str, dict[Run, SettingEntry]] = defaultdict(dict)
    for run in runs:
        for group, entry in {**run.record.setting, "model": run.record.model}.items():
            entries_by_group[group][run] = entry
    groups = [group for group, entries in entries_by_group.items() if len(set(entries.values())) > 1]
    configured_groups = [
        group
        for group in groups
        if any(run.record.config.get(group) != runs[0].record.config.get(group) for run in runs)
    ]
    names = {group: _name_entries(entries_by_group[group], group) for group in groups}
    for selected_groups in (configured_groups, groups):
        parts = {run: [names[group][run] for group in selected_groups if run in names[group]] for run in runs}
        if len({tuple(run_parts) for run_parts in parts.values()}) == len(runs):
            break
    return parts


def _name_entries(entries: dict[Run, SettingEntry], group: str) -> dict[Run, str]:
    has_one_option = len({entry.name for entry in entries.values()}) == 1
    if group == "data" or (group == "task" and has_one_option):
        descriptions = describe_entries(entries, group)
        return {run: descriptions[entry] for run, entry in entries.items()}
    names = assign_unique_names(entries, group)
    if group not in _CHECKPOINT_GROUPS:
        return {run: f"{group}={name}" for run, name in names.items()}
    for run, name in names.items():
        checkpoint = PurePosixPath(str((run.record.config.get(group) or {}).get("name") or "")).name
        if checkpoint not in name and not has_one_option:
            names[run] = f"{name} ({checkpoint})"
    return names
