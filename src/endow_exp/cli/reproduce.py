"""`endow reproduce`."""

from endow_exp.cli.arguments import create_parser, resolve_override_path


def main(arguments: list[str]) -> int:
    parser = create_parser("reproduce")
    parser.add_argument("id", help="the id of a run or a sweep, or a unique prefix of it")
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="settings to replace, such as task.path")
    parser.add_argument("--trust", action="store_true", help="let the record name external code, servers and keys")
    options = parser.parse_intermixed_args(arguments)

    from endow_exp.sweep.reproducer import Reproducer

    overrides = [resolve_override_path(override) for override in options.overrides]
    Reproducer(options.id).reproduce_runs(overrides, options.trust)
    return 0
