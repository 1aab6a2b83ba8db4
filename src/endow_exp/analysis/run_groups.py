"""Groups the runs that are comparable, and gives each group, model and cleaner a unique display name."""

from collections import defaultdict

import pandas as pd

from endow_exp.analysis.bootstrap import Bootstrap
from endow_exp.analysis.setting_differences import describe_group_differences
from endow_exp.records.reader import Run
from endow_exp.records.schema import SettingEntry


def deduplicate_runs(runs: list[Run]) -> list[Run]:
    """Keep the latest run of each job. `runs` are ordered oldest first."""
    runs_by_job = {(frozenset(run.record.setting.items()), run.record.model, run.record.cleaner): run for run in runs}
    return list(runs_by_job.values())


def assign_unique_names(entries: dict[Run, SettingEntry], group: str = "model") -> dict[Run, str]:
    """Return the name of each run's entry for `group`, with what differs appended if several keys share that name."""
    unique_names = {}
    for name in {entry.name for entry in entries.values()}:
        descriptions = describe_entries({run: entry for run, entry in entries.items() if entry.name == name}, group)
        for entry, description in descriptions.items():
            unique_names[entry] = f"{name} {description}" if description else name
    return {run: unique_names[entry] for run, entry in entries.items()}


def group_runs_by_setting(runs: list[Run]) -> dict[str, list[Run]]:
    """Group the runs that may share a plot. A group is named after its task and the settings that distinguish it."""
    groups: defaultdict[frozenset[tuple[str, str]], list[Run]] = defaultdict(list)
    for run in runs:
        groups[frozenset((name, entry.key) for name, entry in run.record.setting.items())].append(run)
    first_runs = [group[0] for group in groups.values()]
    return {_format_group_name(group[0], first_runs): group for group in groups.values()}


def create_bootstrap(run: Run, conversation_ids: pd.Index[str]) -> Bootstrap:
    """Create the bootstrap that the record of `run` specifies. `conversation_ids` has one entry per instance."""
    by_instance = run.definitions["interval"] == "instances"
    version = int(run.definitions["interval_version"])
    return Bootstrap(pd.factorize(conversation_ids)[0], by_instance, run.record.seed, version)


def _format_group_name(run: Run, all_runs: list[Run]) -> str:
    """`all_runs` holds one run of each group."""
    task_name = run.record.setting["task"].name
    task_runs = [other for other in all_runs if other.record.setting["task"].name == task_name]
    differences = []
    for setting_name, entry in run.record.setting.items():
        entries = {
            other: other.record.setting[setting_name] for other in task_runs if setting_name in other.definitions
        }
        if len(entries) == len(task_runs) and len(set(entries.values())) == 1:
            continue
        if setting_name == "data":
            differences.append(f"data {describe_entries(entries, setting_name)[entry]}")
        elif setting_name == "task":
            differences.append(describe_entries(entries, setting_name)[entry])
        else:
            differences.append(f"{setting_name}={assign_unique_names(entries, setting_name)[run]}")
    return f"{task_name} ({', '.join(differences)})" if differences else task_name


def describe_entries(entries: dict[Run, SettingEntry], group: str) -> dict[SettingEntry, str]:
    """Describe each distinct entry by the settings of `group` in which it differs from the others."""
    runs_by_entry = {entry: run for run, entry in entries.items()}
    return dict(zip(runs_by_entry, describe_group_differences(list(runs_by_entry.values()), group), strict=True))
