"""The arguments that select jobs, on the command line and in `run_sweep`."""

import argparse


def add_job_arguments(parser: argparse.ArgumentParser) -> None:
    """The names are those that Hydra gives them."""
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="such as cleaner=nouns or task.limit=3")
    parser.add_argument("-m", "--multirun", action="store_true", help="sweep over comma-separated values")
    parser.add_argument("-cd", "--config-dir", help="a directory with additional options and their code")
    parser.add_argument("-cn", "--config-name", help="the name of a primary config in that directory")
