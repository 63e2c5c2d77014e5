"""Kills runs at seeded moments, and checks that the same command then gives the right results.

make kills                       # 50 seeds
make kills ARGS="--seeds 7 8"    # only these
"""

import argparse
import contextlib
import os
import random
import shutil
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from harness import EXAMPLE, Project
from snapshots import differences, snapshot

EARLIER = {"corpus": str(EXAMPLE), "split": {"folds": 0}, "experiments": {"nb": {}, "old": {}}}
CONFIG = {
    "corpus": {"path": str(EXAMPLE), "shards": 2},
    "split": {"folds": 2},
    "experiments": {"nb": {}, "svm": {"model": {"method": "svm"}}},
}


def kill_all(process):
    os.killpg(process.pid, signal.SIGKILL)


def press_ctrl_c(process):
    os.killpg(process.pid, signal.SIGINT)


def kill_snakemake(process):
    process.kill()


def kill_a_job(process):
    _kill_one(process, jobs_of)


def kill_the_launcher(process):
    _kill_one(process, launchers_of)


def _kill_one(process, find):
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            for victim in find(process):
                return victim.kill()
        time.sleep(0.005)
    return None


BLOWS = (kill_all, kill_snakemake, press_ctrl_c, kill_a_job, kill_the_launcher)


def launchers_of(process):
    children = psutil.Process(process.pid).children()
    return [child for child in children if "pipeline_lib.cache.launcher" in child.cmdline()]


def jobs_of(process):
    jobs = (job for launcher in launchers_of(process) for job in launcher.children())
    return [job for job in jobs if job.status() != psutil.STATUS_ZOMBIE]


def start(project, config, *arguments, **environment):
    """A run in a process group of its own, as in a terminal. Its output goes to `output.txt`."""
    with (project.folder / "output.txt").open("w") as output:
        return subprocess.Popen(
            project.command(config, *arguments),
            cwd=project.folder,
            env=project.env | environment,
            stdout=output,
            stderr=output,
            start_new_session=True,
            # A shell makes its background commands ignore Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )


@dataclass(frozen=True)
class Trials:
    """Each trial starts from the results of EARLIER, and should end in those of CONFIG."""

    folder: Path
    before: dict
    after: dict
    seconds: float

    @classmethod
    def prepare(cls, folder):
        project = Project(folder / "undisturbed")
        project.folder.mkdir()
        project.run(EARLIER)
        shutil.rmtree(project.results / "cache")
        shutil.copytree(project.results, folder / "earlier")
        started = time.monotonic()
        project.run(CONFIG)
        seconds = time.monotonic() - started
        return cls(folder, snapshot(folder / "earlier"), snapshot(project.results), seconds)

    def run(self, seed):
        """Asserts that all is well, and says what happened."""
        draw, blow = random.Random(seed), BLOWS[seed % len(BLOWS)]
        project = Project(self.folder / str(seed))
        shutil.copytree(self.folder / "earlier", project.results)
        process, moment = start(project, CONFIG), draw.uniform(0, self.seconds)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(moment)
        if process.poll() is None:
            blow(process)
        code = process.wait(120)
        sealed = len(list(project.results.glob("cache/*/*/done.json")))
        # An orphan may be publishing, and a kill between two renames leaves that to the next run.
        orphans = blow in (kill_snakemake, kill_the_launcher)
        if not orphans and not (project.results / ".publishing").exists():
            assert snapshot(project.results) in (self.before, self.after)
        if forget := draw.random() < 0.5:
            shutil.rmtree(project.folder / ".snakemake", ignore_errors=True)
        project.run(CONFIG)
        assert not (differing := differences(snapshot(project.results), self.after)), differing
        kept = snapshot(project.results / "previous")
        assert kept == {name: value for name, value in self.before.items() if "/old/" in name}
        shutil.rmtree(project.folder)
        happened = f"{blow.__name__} at {moment:.1f} s, {sealed} entries sealed"
        return happened + (not code) * ", but the run succeeded" + forget * ", .snakemake deleted"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seeds", type=int, nargs="+", default=range(50))
    seeds = parser.parse_args().seeds
    with tempfile.TemporaryDirectory() as folder:
        trials = Trials.prepare(Path(folder))
        for seed in seeds:
            print(f"seed {seed}: {trials.run(seed)}", flush=True)
    print(f"All {len(seeds)} runs ended in the results of an undisturbed run.")


if __name__ == "__main__":
    main()
