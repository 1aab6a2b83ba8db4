"""Collects every `endow` command that the docs, the help texts and the error messages suggest."""

import ast
import re
import shlex

from endow_exp.cli import COMMANDS
from support import ROOT

_CODE_BLOCK = re.compile(r"```(\w*)\n(.*?)```", re.DOTALL)
_INLINE_COMMAND = re.compile(r"`endow\s+([^`]+)`")
_UNQUOTED_COMMAND = re.compile(rf"(?<![`\w])endow ((?:{'|'.join(COMMANDS)})\b[^`&;<\n]*)")


def collect_suggested_commands():
    """Return the distinct argument tuples, sorted."""
    lines = []
    for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        lines += find_markdown_commands(path.read_text(encoding="utf-8"))
    for path in ROOT.glob("src/**/*.py"):
        lines += find_python_commands(path.read_text(encoding="utf-8"))
    for path in [*ROOT.glob("conf/**/*.yaml"), *ROOT.glob("src/**/*.html"), *ROOT.glob("src/**/*.js")]:
        lines += _find_text_commands(path.read_text(encoding="utf-8"))
    expanded_lines = {line.replace("COMMAND", command) for line in lines for command in COMMANDS}
    return sorted({tuple(shlex.split(line, comments=True)) for line in expanded_lines})


def find_markdown_commands(markdown):
    """Return the command lines of shell blocks, with their variables expanded, and those of inline code."""
    variables, lines = {}, []
    for language, code in _CODE_BLOCK.findall(markdown):
        if language != "sh":
            continue
        for line in code.replace("\\\n", "").splitlines():
            if assignment := re.fullmatch(r'(\w+)="(.*)"', line):
                variables[assignment[1]] = assignment[2]
            for command in re.findall(r"(?:^|&& )endow ([^&]+)", line):
                lines.append(re.sub(r"\$(\w+)", lambda match: variables[match[1]], command).strip())
    return lines + _find_text_commands(_CODE_BLOCK.sub("", markdown))


def find_python_commands(source):
    """Return the command lines in string literals. A command with an interpolated value keeps its `{expression}`."""
    tree = ast.parse(source)
    lines = []
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            lines += [line for line in _INLINE_COMMAND.findall(ast.unparse(node)) if "{" in line]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            lines += _find_text_commands(node.value)
    return lines


def _find_text_commands(text):
    return [line.strip() for line in _INLINE_COMMAND.findall(text) + _UNQUOTED_COMMAND.findall(text)]
