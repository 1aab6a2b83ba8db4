"""`endow cache`."""

import argparse
import math
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from endow_exp.cli.arguments import create_parser
from endow_exp.core.errors import EndowError

if TYPE_CHECKING:
    from endow_exp.cache.store import Store


def main(arguments: list[str]) -> int:
    parsed = _parse_arguments(arguments)

    from endow_exp.cache.store import MissingCacheError, Store, open_store

    try:
        store = Store(Path(parsed.dir).expanduser(), create=False) if parsed.dir else open_store(None, create=False)
    except MissingCacheError as error:
        if parsed.action == "prune":
            raise
        print(error)
        return 0
    with closing(store):
        if parsed.action == "verify":
            deleted_count = store.delete_corrupt_entries()
            print(f"Removed {deleted_count:,} damaged entries; they will be computed again when needed.")
        elif parsed.action == "prune":
            _prune_entries(store, parsed.stage, parsed.older_than or 0)
        _print_stage_sizes(store)
    return 0


def _parse_arguments(arguments: list[str]) -> argparse.Namespace:
    parser = create_parser("cache")
    parser.add_argument("action", nargs="?", default="size", choices=("size", "verify", "prune"))
    parser.add_argument("--dir", help="the cache.dir of your runs; overrides ENDOW_CACHE_URL and ENDOW_CACHE_DIR")
    parser.add_argument("--stage", action="append", default=[], help="prune only this stage; may be repeated")
    parser.add_argument("--older-than", type=float, metavar="DAYS", help="prune only entries at least this old")
    parser.add_argument("--all", action="store_true", help="prune everything")
    parsed = parser.parse_args(arguments)
    has_min_age = parsed.older_than is not None
    if parsed.dir == "":
        raise EndowError("--dir is empty; give the cache directory, or omit --dir for the default cache")
    if parsed.action == "prune" and not (parsed.stage or has_min_age or parsed.all):
        raise EndowError("prune has no filter; add --stage, --older-than or --all")
    if has_min_age and (math.isnan(parsed.older_than) or parsed.older_than < 0):
        raise EndowError(f"--older-than is {parsed.older_than}; give a number of days, 0 or more")
    return parsed


def _prune_entries(store: Store, stage_names: list[str], min_age_days: float) -> None:
    unknown_names = set(stage_names) - {size.stage for size in store.get_stage_sizes()}
    if unknown_names:
        raise EndowError(f"the cache has no stage {min(unknown_names)}; `endow cache` lists the stages")
    print(f"Removed {store.prune(stage_names, min_age_days):,} entries.")


def _print_stage_sizes(store: Store) -> None:
    print(store.location)
    print(f"{'stage':<10}{'entries':>12}{'MB':>10}")
    for stage_name, entry_count, byte_count in store.get_stage_sizes():
        print(f"{stage_name:<10}{entry_count:>12,}{byte_count / 1e6:>10.1f}")
