"""Runs the benchmark and prints a Markdown table."""

import argparse
import importlib
import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from bench import CASES, ROOT, Bench
from corpora import Corpora

HEADER = ("Work", "Ours s", "MB", "Peer s", "MB", "Ratio", "Target", "Our result", "Peer's")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only the cases that take seconds")
    parser.add_argument("--only", help="a regular expression that picks cases by name")
    parser.add_argument("--list", action="store_true", help="name the cases and stop")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "lexmill-bench"))
    parser.add_argument(
        "--stages", action="store_true", help="also show each job's time and memory"
    )
    arguments = parser.parse_args()
    for path in sorted((ROOT / "bench/cases").glob("*.py")):
        importlib.import_module(f"cases.{path.stem}")
    cases = [
        case
        for case in CASES
        if (re.search(arguments.only, case.name) if arguments.only else not case.on_request)
        and (case.quick or not arguments.quick)
    ]
    if arguments.list:
        print(*(case.name for case in cases), sep="\n")
        return
    if "LEXMILL_DATA" not in os.environ:
        sys.exit("Set LEXMILL_DATA to the folder of real corpora; bench/corpora.py lists them.")
    corpora = Corpora(Path(os.environ["LEXMILL_DATA"]).absolute(), arguments.work.absolute())
    print(_row(HEADER), _row(["---"] * len(HEADER)), sep="\n", flush=True)
    if not all([_run(case, corpora, arguments.stages) for case in cases]):  # noqa: C419
        sys.exit("Some cases failed.")


def _run(case, corpora, stages):
    corpora.work.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="run-", dir=corpora.work))
    try:
        ours, peer = case.run(Bench(corpora, folder))
        if stages:
            _show_stages(folder)
    except RuntimeError as error:
        print(f"{case.name} failed:\n{error}", file=sys.stderr)
        return False
    finally:
        shutil.rmtree(folder)
    cells = [case.name, f"{ours.seconds:.2f}", ours.megabytes]
    if peer is None:
        cells += ["", "", "", "", ours.note, ""]
    else:
        ratio = peer.seconds / ours.seconds
        target = f"{case.target:.2g}{', short' * (ratio < case.target)}" if case.target else ""
        cells += [f"{peer.seconds:.2f}", peer.megabytes, f"{ratio:.2f}", target]
        cells += [ours.note, peer.note]
    print(_row(cells), flush=True)
    return True


def _show_stages(folder):
    for path in sorted(folder.glob("results/cache/*/*/done.json"), key=os.path.getmtime):
        job = json.loads(path.read_bytes())
        print(f"{job['seconds']:8.2f} s {job['peak_mb']:6} MB  {job['title']}", file=sys.stderr)


def _row(cells):
    return f"| {' | '.join(map(str, cells))} |"


if __name__ == "__main__":
    main()
