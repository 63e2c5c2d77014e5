"""`lexmill run`: the workflow, from a checkout or an installed package, in any folder."""

import argparse
import contextlib
import io
import sys
from collections.abc import Callable
from pathlib import Path

OWN_CONFIG = Path("lexmill.yaml")


def workflow_root() -> Path:
    """The folder that holds `Snakefile`, `workflow/`, `profiles/` and `config/`."""
    package = Path(__file__).parents[1]
    return package / "bundle" if (package / "bundle").is_dir() else package.parents[1]


def add_commands(add_parser: Callable[..., argparse.ArgumentParser]) -> None:
    # With no prefix that can be typed, every option passes through to Snakemake, `--help` too.
    parser = add_parser(
        "run",
        help=f"run the workflow on ./{OWN_CONFIG}; takes Snakemake's arguments",
        prefix_chars="\0",
        add_help=False,
    )
    parser.add_argument("snakemake", nargs=argparse.REMAINDER)
    parser.set_defaults(action=lambda arguments: run(arguments.snakemake))


def run(arguments: list[str]) -> None:
    """Runs Snakemake in this process, so that jobs get this Python whatever PATH holds."""
    from snakemake.cli import args_to_api, parse_args
    from snakemake.exceptions import print_exception
    from snakemake.utils import available_cpu_count

    said = io.StringIO()
    try:
        # Snakemake announces the default profile, which is of interest only beside a complaint.
        try:
            with contextlib.redirect_stderr(said):
                parser, given = parse_args(["-s", str(workflow_root() / "Snakefile"), *arguments])
        except SystemExit:
            sys.stderr.writelines(said.getvalue().splitlines(keepends=True)[-1:])
            raise
        if not given.configfile and OWN_CONFIG.exists():
            print(f"Using {OWN_CONFIG}", file=sys.stderr)
            given.configfile = [OWN_CONFIG.absolute()]
        if given.cores is None and given.jobs is None and given.executor in (None, "local"):
            given.cores = available_cpu_count()
        succeeded = args_to_api(given, parser)
    except Exception as error:
        print_exception(error)
        succeeded = False
    sys.exit(0 if succeeded else 1)
