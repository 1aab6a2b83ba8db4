"""Logged runs as tidy data frames, and the files that `endow analyze` writes from them."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import pandas as pd

from endow_exp.analysis.disfluency import build_disfluency_studies
from endow_exp.analysis.disfluency_findings import describe_disfluency_study
from endow_exp.analysis.findings import describe_study
from endow_exp.analysis.paper_tables import build_disfluency_tables, build_paper_tables
from endow_exp.analysis.report import render_report
from endow_exp.analysis.study import build_studies
from endow_exp.analysis.summary import DEFAULT_LOSS, StudyAnalysis
from endow_exp.analysis.system_analysis import build_system_analyses
from endow_exp.analysis.tables import write_csv, write_table
from endow_exp.core.errors import EndowError
from endow_exp.records import artifact_names
from endow_exp.records.reader import Run


class Results:
    def __init__(
        self,
        runs: list[Run],
        loss: float = DEFAULT_LOSS,
        slice_columns: Sequence[str] = (),
        unfinished_jobs: Sequence[str] = (),
    ) -> None:
        """`unfinished_jobs` holds a sentence for each job of the selection that has no results."""
        if not 0 < loss < 1:
            raise EndowError(
                f"loss is {loss}; expected a fraction of the reference score between 0 and 1, such as 0.05"
            )
        self.studies = build_studies(runs)
        self.probes = build_disfluency_studies(runs)
        self.system_analyses = build_system_analyses(self.studies, loss, slice_columns, unfinished_jobs)
        self._loss = loss
        self._unfinished_jobs = unfinished_jobs

    @cached_property
    def systems(self) -> pd.DataFrame:
        """One row per system and level, with its verdict against the allowed loss."""
        return _concatenate_tables(analysis.systems for analysis in self.system_analyses)

    @cached_property
    def slices(self) -> pd.DataFrame:
        """One row per value of each slice column, system and level."""
        return _concatenate_tables(analysis.slices for analysis in self.system_analyses)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row per task, model, cleaner and metric: AUC, NTP, CES and related statistics."""
        return _concatenate_tables(analysis.summary for analysis in self._analyses)

    @cached_property
    def points(self) -> pd.DataFrame:
        """One row per point of each curve."""
        return _concatenate_tables(study.build_points_table() for study in self.studies)

    @cached_property
    def comparisons(self) -> pd.DataFrame:
        """One row per pair of models, per pair of cleaners, and per pair of systems and level."""
        curve_tables = [analysis.comparisons for analysis in self._analyses]
        return _concatenate_tables([*curve_tables, *(analysis.comparisons for analysis in self.system_analyses)])

    @cached_property
    def crossings(self) -> pd.DataFrame:
        """One row per crossing of two models' curves."""
        return _concatenate_tables(analysis.crossings for analysis in self._analyses)

    @cached_property
    def diagnostics(self) -> pd.DataFrame:
        """One row per point: counts of changed answers, of errors by word type, and of failed outputs."""
        return _concatenate_tables(analysis.diagnostics for analysis in self._analyses)

    @cached_property
    def instances(self) -> pd.DataFrame:
        """One row per answer, with its scores."""
        return _concatenate_tables(study.concatenate_rows(artifact_names.SCORES) for study in self.studies)

    @cached_property
    def probe(self) -> dict[str, pd.DataFrame]:
        """The disfluency probe's tables, by name."""
        table_names = list(self.probes[0].tables) if self.probes else []
        return {name: _concatenate_tables(study.tables[name] for study in self.probes) for name in table_names}

    @cached_property
    def findings(self) -> dict[str, list[str]]:
        """The sentences at the top of the report, by task. The decision precedes the detail."""
        findings = {analysis.name: list(analysis.findings) for analysis in self.system_analyses}
        for analysis in self._analyses:
            findings.setdefault(analysis.study.name, []).extend(describe_study(analysis))
        for study in self.probes:
            findings[study.name] = [*self._unfinished_jobs, *describe_disfluency_study(study)]
        return findings

    @cached_property
    def _analyses(self) -> list[StudyAnalysis]:
        return [StudyAnalysis(study, self._loss) for study in self.studies]

    def write_report(self, output_directory: Path) -> None:
        """Write report.html, summary.csv and systems.csv."""
        report = render_report(self._analyses, self.probes, self.system_analyses)
        (output_directory / "report.html").write_text(report, encoding="utf-8")
        if self.studies:
            write_csv(self.summary, output_directory / "summary.csv")
            write_csv(self.systems, output_directory / "systems.csv")

    def write(self, output_directory: Path) -> None:
        """Write every table and figure, and the report."""
        from endow_exp.analysis.figures import write_figures  # importing matplotlib is slow

        figure_directory, table_directory = output_directory / "figures", output_directory / "tables"
        figure_directory.mkdir(parents=True, exist_ok=True)
        table_directory.mkdir(exist_ok=True)
        frames, paper_tables = dict(self.probe), build_disfluency_tables(self.probes)
        if self.studies:
            frames["points"] = self.points
            frames["comparisons"] = self.comparisons
            frames["crossings"] = self.crossings
            frames["diagnostics"] = self.diagnostics
            paper_tables |= build_paper_tables(self.summary)
        if not self.slices.empty:
            frames["slices"] = self.slices
        for name, frame in frames.items():
            write_csv(frame, output_directory / f"{name}.csv")
        for name, table in paper_tables.items():
            write_table(table, table_directory / name)
        write_figures(self.studies, figure_directory, self.system_analyses)
        self.write_report(output_directory)


def _concatenate_tables(tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
    table_list = list(tables)
    # An empty table has no dtypes, and would turn numeric columns into objects.
    table_list = [table for table in table_list if not table.empty] or table_list
    return pd.concat(table_list, ignore_index=True) if table_list else pd.DataFrame()
