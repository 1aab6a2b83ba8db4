"""The verdicts, comparisons and slices of the systems that were scored on one set of instances."""

from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from endow_exp.analysis import verdict_findings
from endow_exp.analysis.reply_counts import describe_curve_replies
from endow_exp.analysis.slices import build_slices_table, read_metadata, resolve_columns
from endow_exp.analysis.study import Study
from endow_exp.analysis.system_comparisons import compare_systems
from endow_exp.analysis.systems import build_systems, group_studies_by_instances
from endow_exp.analysis.verdicts import build_systems_table
from endow_exp.core.dataset import UNCLEANED


class SystemAnalysis:
    def __init__(
        self,
        name: str,
        studies: list[Study],
        loss: float,
        slice_columns: Sequence[str] = (),
        unfinished_jobs: Sequence[str] = (),
    ) -> None:
        """`unfinished_jobs` holds a sentence for each job of the selection that has no results."""
        self.name = name
        self.studies = studies
        self.loss = loss
        self.metric = studies[0].primary_metric
        self.max_score = studies[0].max_scores[self.metric]
        self.error_rate_label = studies[0].error_rate_label
        self.has_named_levels = any(study.record.named_levels for study in studies)
        self.members = build_systems(studies)
        self._slice_columns = slice_columns
        self._unfinished_jobs = unfinished_jobs

    @cached_property
    def systems(self) -> pd.DataFrame:
        return self._insert_task_column(build_systems_table(self.members, self.loss))

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        return compare_systems(self.name, self.members)

    @cached_property
    def slices(self) -> pd.DataFrame:
        if not self._slice_columns:
            return pd.DataFrame()
        metadata = {study: read_metadata(study) for study in self.studies}
        return self._insert_task_column(build_slices_table(self.members, metadata, self._slice_columns, self.loss))

    @cached_property
    def findings(self) -> list[str]:
        """The decision, preceded only by what could invalidate it: missing jobs and failed replies."""
        reply_notes = [
            note if len(self.studies) == 1 else f"{study.name}, {note}"
            for study in self.studies
            for note in describe_curve_replies(study).leading
        ]
        uncleaned_names = [system.name for system in self.members if system.cleaner == UNCLEANED]
        return [
            *self._unfinished_jobs,
            *reply_notes,
            *verdict_findings.describe_verdicts(self.systems),
            *verdict_findings.describe_better_systems(self.comparisons, uncleaned_names),
            *verdict_findings.describe_slices(self.slices),
        ]

    def _insert_task_column(self, table: pd.DataFrame) -> pd.DataFrame:
        table.insert(0, "task", self.name)
        return table


def build_system_analyses(
    studies: list[Study], loss: float, slice_columns: Sequence[str] = (), unfinished_jobs: Sequence[str] = ()
) -> list[SystemAnalysis]:
    if slice_columns:
        slice_columns = resolve_columns(slice_columns, [read_metadata(study) for study in studies])
    return [
        SystemAnalysis(name, group, loss, slice_columns, unfinished_jobs)
        for name, group in group_studies_by_instances(studies).items()
    ]
