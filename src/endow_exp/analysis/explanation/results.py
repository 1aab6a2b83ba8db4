"""An explanation as data frames and files."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from endow_exp.analysis.explanation.findings import describe_explanation, format_misrecognitions
from endow_exp.analysis.explanation.page import render_explanation_page
from endow_exp.analysis.tables import write_csv
from endow_exp.records.explanation import EXPLANATION_ARTIFACT, ExplanationRecord

PAGE_FILE_NAME = "explanation.html"

_TERM_COLUMNS = (
    *("term", "misrecognized_as", "entity_class", "count", "credit", "credit_lower", "credit_upper"),
    *("selection_rank", "held_out_gain", "held_out_gain_lower", "held_out_gain_upper", "hotword"),
)
_CURVE_COLUMNS = (
    *("ranking", "term_count", "gain", "gain_lower", "gain_upper"),
    *("recovered", "recovered_lower", "recovered_upper"),
)


@dataclass(frozen=True)
class ExplanationResults:
    record: ExplanationRecord

    @property
    def terms(self) -> pd.DataFrame:
        """A row for each term with a net cost, best first."""
        rows = [
            (
                *(entry.term, format_misrecognitions(entry), entry.entity_class, entry.error_count, *entry.credit),
                *(entry.selection_rank, *entry.held_out_gain, entry.is_hotword),
            )
            for entry in self.record.terms
        ]
        return pd.DataFrame(rows, columns=list(_TERM_COLUMNS)).astype({"selection_rank": "Int64"})

    @property
    def hotwords(self) -> list[str]:
        """The terms whose held-out gain is supported, best first."""
        return [entry.term for entry in self.record.terms if entry.is_hotword]

    @property
    def curve(self) -> pd.DataFrame:
        """The held-out gain by list length, for the ranking by credit and the ranking by frequency."""
        curves = {"credit": self.record.curve, "frequency": self.record.baseline_curve}
        rows = [
            (ranking, point.term_count, *point.gain, *point.recovered_fraction)
            for ranking, curve in curves.items()
            for point in curve
        ]
        return pd.DataFrame(rows, columns=list(_CURVE_COLUMNS))

    @property
    def findings(self) -> list[str]:
        return describe_explanation(self.record)

    def write(self, output_directory: str | Path) -> None:
        directory = Path(output_directory)
        directory.mkdir(parents=True, exist_ok=True)
        write_csv(self.terms, directory / "terms.csv")
        write_csv(self.curve, directory / "term_curve.csv")
        texts = {
            "hotwords.txt": "".join(f"{term}\n" for term in self.hotwords),
            EXPLANATION_ARTIFACT: self.record.model_dump_json(),
            PAGE_FILE_NAME: render_explanation_page(self.record),
        }
        for file_name, text in texts.items():
            (directory / file_name).write_text(text, encoding="utf-8")
