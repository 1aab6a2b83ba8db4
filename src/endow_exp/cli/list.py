"""`endow list`."""

from pathlib import Path

from endow_exp.cli.arguments import create_parser
from endow_exp.config.options import CONFIG_DIRECTORY, CONFIG_GROUPS, list_options


def main(arguments: list[str]) -> int:
    parser = create_parser("list")
    parser.add_argument("group", nargs="?", choices=CONFIG_GROUPS)
    parser.add_argument("-cd", "--config-dir", type=Path, help="a directory with additional options")
    parsed = parser.parse_args(arguments)
    directories = [CONFIG_DIRECTORY, parsed.config_dir] if parsed.config_dir else [CONFIG_DIRECTORY]
    groups = [parsed.group] if parsed.group else CONFIG_GROUPS
    for group in groups:
        # The defaults list has no experiment, so Hydra requires "+" to select one.
        print("+experiment=" if group == "experiment" else f"{group}=")
        for name, description in list_options(group, directories).items():
            print(f"  {name:<21}{description}")
    return 0
