"""Runs and measures whole processes."""

import contextlib
import csv
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from pathlib import Path

import psutil
import yaml

from corpora import Corpora

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
CORES = 2
SAMPLE_SECONDS = 0.1


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: int
    """The peak of the resident memory of all its processes together."""
    output: str
    note: str = ""

    def noting(self, note):
        return replace(self, note=note)


@dataclass(frozen=True)
class Case:
    name: str
    run: Callable
    target: float | None
    """The lowest acceptable ratio of the peer's time to ours."""
    quick: bool
    on_request: bool


CASES: list[Case] = []


def case(name, target=1.0, quick=False, on_request=False):
    """Registers a function from a `Bench` to (our timing, the peer's or None)."""

    def register(run):
        CASES.append(Case(name, run, target, quick, on_request))
        return run

    return register


@dataclass(frozen=True)
class Bench:
    corpora: Corpora
    folder: Path
    """The case's scratch folder, in which every command runs."""

    @property
    def results(self):
        return self.folder / "results"

    def workflow(self, config, cold=True, command=None):
        """`snakemake` on a config, with no report unless it asks. Notes the best test score."""
        if cold:
            shutil.rmtree(self.results, ignore_errors=True)
        path = self.folder / "config.yaml"
        path.write_text(yaml.safe_dump({"report": False} | config, sort_keys=False))
        command = command or [BIN / "snakemake", "--snakefile", ROOT / "Snakefile"]
        timing = self.command(*command, "--cores", CORES, "--configfile", path)
        with (self.results / "leaderboard.csv").open(encoding="utf-8-sig") as file:
            best = [row for row in csv.DictReader(file) if row["best_overall"] == "true"]
        score = best and best[0]["test_score"]
        return timing.noting(f"{float(score):.3f}") if score else timing

    def lexmill(self, *arguments):
        return self.command(BIN / "lexmill", *arguments)

    def peer(self, script, *arguments, python=sys.executable):
        """A script in `peers/`. Its last line of output is its note."""
        timing = self.command(python, ROOT / "bench/peers" / script, *arguments)
        return timing.noting(timing.output.strip().rpartition("\n")[2])

    def command(self, *command):
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            started, peak = time.perf_counter(), 0
            process = subprocess.Popen(
                [str(part) for part in command],
                cwd=self.folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
            )
            with ThreadPoolExecutor(1) as pool:
                ended = pool.submit(lambda: (process.wait(), time.perf_counter()))
                while not wait([ended], SAMPLE_SECONDS).done:
                    peak = max(peak, _resident_bytes(process))
            code, finished = ended.result()
            if code:
                errors.seek(0)
                raise RuntimeError(errors.read().decode(errors="replace")[-2000:])
            output.seek(0)
            return Timing(finished - started, peak >> 20, output.read().decode())


def _resident_bytes(process):
    total = 0
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(process.pid)
        for member in [root, *root.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                total += member.memory_info().rss
    return total
