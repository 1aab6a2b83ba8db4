"""Extracts shell commands from the docs, for tests to run."""

import re
import shlex

from support import ROOT


def get_code_block(page, name):
    """Return the `sh` block that follows the comment `<!-- name -->`."""
    return re.search(rf"<!-- {name} -->\n```sh\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]


def get_documented_commands(page):
    """Return the arguments of each `endow` command, with the page's shell variables expanded."""
    variables, commands = {}, []
    for block in re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL):
        for line in block.replace("\\\n", "").splitlines():
            if assignment := re.fullmatch(r'(\w+)="(.*)"', line):
                variables[assignment[1]] = assignment[2]
            elif line.startswith("endow "):
                expanded_line = re.sub(r"\$(\w+)", lambda match: variables[match[1]], line)
                commands.append(shlex.split(expanded_line, comments=True)[1:])
    return commands
