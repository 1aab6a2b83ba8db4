"""Writes tables as CSV, Markdown and LaTeX. User-supplied text is escaped in all three."""

import re
from pathlib import Path

import pandas as pd

from endow_exp.analysis.style import format_number

_LATEX_ESCAPES = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
        **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "\n": " "},
        **{"±": r"$\pm$", "∞": r"$\infty$", "–": "--"},
    }
)
_MARKDOWN_SPECIAL_CHARACTER = re.compile(r"[\\`*_\[\]<>|&$~#]")
_FORMULA_PREFIX = re.compile(r"\s*[=+@-]|[\t\r]")
_NUMERIC_CELL = re.compile(r"[+-]?\d+(\.\d+)?(dB| ± [\d.]+| \[[-\d.,∞ ]+\])?")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    escaped_table = table.map(_escape_formula).rename(columns=_escape_formula)
    escaped_table.to_csv(path, index=False, float_format="%.6g", lineterminator="\n")


def write_table(table: pd.DataFrame, path_stem: Path) -> None:
    """Write `path_stem` with the suffixes .csv, .md and .tex."""
    write_csv(table, path_stem.with_suffix(".csv"))
    path_stem.with_suffix(".md").write_text(render_markdown(table), encoding="utf-8")
    path_stem.with_suffix(".tex").write_text(_render_latex(table), encoding="utf-8")


def format_cells(table: pd.DataFrame) -> list[list[str]]:
    rows = table.itertuples(index=False)
    return [[format_number(cell) if isinstance(cell, float) else str(cell) for cell in row] for row in rows]


def render_markdown(table: pd.DataFrame) -> str:
    header, rows = [str(name) for name in table.columns], format_cells(table)
    separator = ["---"] * len(header)
    return "".join(f"| {' | '.join(map(escape_markdown, row))} |\n" for row in (header, separator, *rows))


def _render_latex(table: pd.DataFrame) -> str:
    header, rows = [str(name) for name in table.columns], format_cells(table)
    lines = [
        rf"\begin{{tabular}}{{{'l' * len(header)}}}",
        r"\toprule",
        _render_latex_row(header),
        r"\midrule",
        *map(_render_latex_row, rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _render_latex_row(cells: list[str]) -> str:
    return " & ".join(cell.translate(_LATEX_ESCAPES) for cell in cells) + r" \\"


def escape_markdown(cell: str) -> str:
    return _MARKDOWN_SPECIAL_CHARACTER.sub(r"\\\g<0>", " ".join(cell.split()))


def _escape_formula(cell: object) -> object:
    """Prefix an apostrophe to text that a spreadsheet would evaluate (CSV injection)."""
    is_formula = isinstance(cell, str) and _FORMULA_PREFIX.match(cell) and not _NUMERIC_CELL.fullmatch(cell)
    return f"'{cell}" if is_formula else cell
