"""Builds the report's section for a disfluency study."""

from typing import Any, NamedTuple

from endow_exp.analysis.disfluency import DisfluencyStudy
from endow_exp.analysis.disfluency_findings import describe_disfluency_study
from endow_exp.analysis.paper_tables import build_disfluency_tables
from endow_exp.analysis.report.tables import Table, format_table

_INVENTED_WORDS_PER_SYSTEM = 20
_DISFLUENCY_TABLE_TITLES = {
    "probe_table1": "Token scores",
    "probe_table2": "Share of the tokens to be kept that is missing, by dependency category",
    "probe_table3": "Share of the speech-specific tokens that was removed",
}


class DisfluencySection(NamedTuple):
    name: str
    subtitle: str
    findings: list[str]
    tables: list[Table]
    script_data: dict[str, Any]


def build_disfluency_section(study: DisfluencyStudy) -> DisfluencySection:
    turns = [
        {
            "name": f"{turn['conversation']}, {turn['turn']}",
            "forms": [form for form, _, _ in turn["tokens"]],
            "flags": [", ".join(flags) for _, _, flags in turn["tokens"]],
        }
        for turn in study.turns
    ]
    systems = [
        {"name": system, "outputs": [[row["kept"], row["invented"], row["status"]] for row in rows]}
        for system, rows in study.outputs.items()
    ]
    tables = [
        format_table(_DISFLUENCY_TABLE_TITLES[name], table.drop(columns="task"), expand=True)
        for name, table in build_disfluency_tables([study]).items()
    ]
    invented_words = study.tables["probe_invented"].drop(columns="task")
    most_frequent_words = invented_words.groupby("system", sort=False).head(_INVENTED_WORDS_PER_SYSTEM)
    tables.append(format_table("The commonest invented words", most_frequent_words))
    subtitle = f"{len(turns):,} turns, {sum(len(turn['forms']) for turn in turns):,} tokens"
    return DisfluencySection(
        study.name, subtitle, describe_disfluency_study(study), tables, {"turns": turns, "systems": systems}
    )
