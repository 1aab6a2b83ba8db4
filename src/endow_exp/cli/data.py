"""`endow data`."""

import json

from endow_exp.cli.arguments import create_job_parser


def main(arguments: list[str]) -> int:
    parsed = create_job_parser("data").parse_intermixed_args(arguments)

    from endow_exp.config.component_loader import add_import_directories
    from endow_exp.config.hydra_composer import HydraComposer
    from endow_exp.sweep.dataset_export import export_dataset

    composer = HydraComposer(parsed)
    add_import_directories(composer.config_directories)
    for overrides in composer.expand_jobs():
        config, _ = composer.compose_config(overrides)
        for row in export_dataset(config):
            print(json.dumps(row, ensure_ascii=False))
    return 0
