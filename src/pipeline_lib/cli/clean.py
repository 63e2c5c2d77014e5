"""`lexmill clean`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from pipeline_lib.errors import UserError


def add_commands(add_parser: Callable[..., ArgumentParser]) -> None:
    about = "remove the cache entries that the current results do not use"
    parser = add_parser("clean", help=about, description=about)
    parser.add_argument(
        "-d", "--directory", type=Path, default=Path(), help="the folder that holds results/"
    )
    parser.add_argument("-n", "--dry-run", action="store_true", help="only list what would go")
    parser.set_defaults(action=clean)


def clean(arguments: Namespace) -> None:
    from pipeline_lib.cache.cleaning import clean_cache
    from pipeline_lib.cache.failures import writing_to

    results = arguments.directory / "results"
    if not results.is_dir():
        raise UserError(
            f"There is no {results.absolute()}. Run this where the workflow ran, "
            "or name that folder with --directory."
        )
    with writing_to(results):
        has_cache = (results / "cache").is_dir()
        removed, freed = clean_cache(results, arguments.dry_run) if has_cache else ([], 0)
    entries = f"{len(removed):,} unused cache {'entry' if len(removed) == 1 else 'entries'}"
    if arguments.dry_run:
        print(*removed, f"Removing {entries} would free {_size(freed)}.", sep="\n")
    else:
        print(f"Removed {entries} and freed {_size(freed)}.")


def _size(count: int) -> str:
    for unit, size in {"GB": 1e9, "MB": 1e6, "kB": 1e3}.items():
        if count >= size:
            return f"{count / size:,.1f} {unit}"
    return f"{count} bytes"
