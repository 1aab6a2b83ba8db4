"""`endow run`."""

import argparse

from endow_exp.cli.arguments import create_job_parser

_INFO_TOPICS = ("all", "config", "defaults", "defaults-tree", "plugins", "searchpath")


def main(arguments: list[str]) -> int:
    parser = create_job_parser("run")
    parser.epilog = "`endow list` shows the options of each group."
    parser.add_argument("-c", "--cfg", choices=("job", "hydra", "all"), help="print the config, and run nothing")
    parser.add_argument("-p", "--package", help="with --cfg, print only this key")
    parser.add_argument("--resolve", action="store_true", help="with --cfg, resolve interpolations")
    parser.add_argument("-i", "--info", nargs="?", const="all", choices=_INFO_TOPICS, help="print Hydra's diagnostics")
    parser.add_argument("--hydra-help", action="store_true", help="print Hydra's help")
    parsed = parser.parse_intermixed_args(arguments)
    if parsed.cfg or parsed.info or parsed.hydra_help:
        _print_hydra_information(parser, parsed)
        return 0
    if parsed.package or parsed.resolve:
        parser.error("--package and --resolve need --cfg")

    from endow_exp.config.component_loader import ComponentPool
    from endow_exp.config.hydra_composer import HydraComposer
    from endow_exp.sweep.description import describe_sweep
    from endow_exp.sweep.validation import validate_jobs

    composer = HydraComposer(parsed)
    pool = ComponentPool()
    description = describe_sweep(validate_jobs(composer, pool, will_run=True))

    from endow_exp.sweep.launcher import launch_sweep

    _, is_finished = launch_sweep(composer, description, pool)
    return 0 if is_finished else 1


def _print_hydra_information(parser: argparse.ArgumentParser, parsed: argparse.Namespace) -> None:
    from endow_exp.config.hydra_composer import HydraComposer
    from endow_exp.config.hydra_errors import translate_config_errors

    composer = HydraComposer(parsed)
    composer.errors.raise_errors()
    with translate_config_errors():
        if parsed.hydra_help:
            composer.runtime.print_help(parser)
        elif parsed.info:
            composer.runtime.print_diagnostics(composer.overrides, parsed.info)
        else:
            composer.runtime.print_config(composer.overrides, parsed.cfg, parsed.package, parsed.resolve)
