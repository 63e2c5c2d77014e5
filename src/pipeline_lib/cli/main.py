"""Parses the command line and shows a user's mistake without a traceback."""

import argparse
import sys

from pipeline_lib.cli import clean, init, predict, run, vectors
from pipeline_lib.errors import UserError


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="lexmill", description="Text mining from a corpus to models and word vectors."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (init, run, predict, vectors, clean):
        module.add_commands(commands.add_parser)
    arguments = parser.parse_args()
    try:
        arguments.action(arguments)
    except UserError as error:
        sys.exit(f"Error: {error}")
