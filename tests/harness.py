"""Runs the real workflow in a scratch folder."""

import csv
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import yaml

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "config/example/articles.csv"
BIN = Path(sys.executable).parent


@dataclass
class Finished:
    code: int
    output: str
    computed: list[str]
    """The stage of each job that ran, sorted."""


@dataclass
class Project:
    folder: Path
    root: Path = ROOT

    @property
    def results(self):
        return self.folder / "results"

    def write_csv(self, name, rows, header=("text", "label")):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
        return name

    def command(self, config, *arguments, cores=2):
        """Writes `config` (a mapping, with no report unless it asks, or YAML text)."""
        if not isinstance(config, str):
            config = yaml.safe_dump({"report": False} | config, sort_keys=False, allow_unicode=True)
        path = self.folder / "config.yaml"
        path.write_text(config, encoding="utf-8")
        where = ["--snakefile", self.root / "Snakefile", "--directory", self.folder]
        return [BIN / "snakemake", *where, "--cores", str(cores), "--configfile", path, *arguments]

    def attempt(self, config, *arguments, cores=2):
        before = self._manifests()
        done = self.call(self.command(config, *arguments, cores=cores))
        changed = self._manifests() - before
        stages = sorted(path.parents[1].name for path, _ in changed)
        return Finished(done.returncode, done.stdout + done.stderr, stages)

    def run(self, config, *arguments, cores=2):
        finished = self.attempt(config, *arguments, cores=cores)
        assert finished.code == 0, finished.output
        return finished

    def fail(self, config, *arguments):
        """The output of a run that must stop with a message and no traceback."""
        finished = self.attempt(config, *arguments)
        assert finished.code != 0
        assert "Traceback" not in finished.output, finished.output
        return finished.output

    def lexmill(self, *arguments, stdin=None):
        return self.call([BIN / "lexmill", *arguments], stdin)

    def call(self, command, stdin=None):
        return subprocess.run(
            command, cwd=self.folder, env=self.env, input=stdin, capture_output=True, text=True
        )

    @property
    def env(self):
        return os.environ | {"PYTHONPATH": str(self.root / "src")}

    def table(self, name, experiment="default"):
        return pl.read_parquet(self.results / "experiments" / experiment / f"{name}.parquet")

    def metrics(self, experiment="default"):
        return json.loads((self.results / "experiments" / experiment / "metrics.json").read_bytes())

    def leaderboard(self):
        return pl.read_parquet(self.results / "leaderboard.parquet")

    def _manifests(self):
        paths = self.results.glob("cache/*/*/done.json")
        return {(path, path.stat().st_mtime_ns) for path in paths}
