"""After each fault the same command carries on, and earlier results stay whole meanwhile."""

import contextlib
import os
import shlex
import shutil
import signal
import subprocess
import time

import psutil
import pytest

import kills
from harness import BIN, EXAMPLE, ROOT, Project
from snapshots import snapshot

CONFIG = {"corpus": "corpus.csv", "split": {"folds": 0}}
CHANGED = CONFIG | {"tokens": {"punctuation": True}}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("finished"))
    shutil.copy(EXAMPLE, project.folder / "corpus.csv")
    # An estimate above the limit must not hold a job back.
    project.run(CONFIG, "--resources", "mem_mb=10")
    return project


@pytest.fixture
def expected(finished):
    return snapshot(finished.results)


@pytest.fixture
def project(finished, tmp_path):
    """The finished project, as it was. It stays in place, since its paths are in its results."""
    subprocess.run(["cp", "-a", finished.folder, tmp_path / "saved"], check=True)
    yield finished
    shutil.rmtree(finished.folder)
    (tmp_path / "saved").rename(finished.folder)


def until(find):
    deadline = time.monotonic() + 120
    while time.monotonic() < deadline:
        with contextlib.suppress(psutil.Error):
            if found := find():
                return found
        time.sleep(0.005)
    raise TimeoutError


def output(project):
    return (project.folder / "output.txt").read_text()


@contextlib.contextmanager
def paused_in(project, config, stage):
    """A run whose processes are all stopped, inside a job of `stage`."""
    path = os.pathsep.join([project.env["PYTHONPATH"], str(ROOT / "tests/pausing")])
    run = kills.start(project, config, PYTHONPATH=path, PAUSE_IN=stage)
    until(lambda: psutil.Process(run.pid).status() == psutil.STATUS_STOPPED)
    try:
        yield run
    finally:
        os.killpg(run.pid, signal.SIGCONT)
        run.wait(120)


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    return kills.Trials.prepare(tmp_path_factory.mktemp("kills"))


@pytest.mark.parametrize("seed", [0, 6, 7, 9])
def test_a_seeded_kill(trials, seed):
    trials.run(seed)


def test_damaged_files_are_mended_by_their_own_jobs(project, expected):
    (tokens,) = project.results.glob("cache/tokens/*/words.parquet")
    tokens.unlink()
    os.truncate(next(project.results.glob("cache/select/*/done.json")), 20)
    os.truncate(project.results / "best/model/weights.parquet", 20)
    (project.results / "leaderboard.csv").unlink()
    (project.results / "cache/hashes.json").write_text('{"')
    for path in (project.folder / ".snakemake").rglob("*"):
        if path.is_file():
            os.truncate(path, 3)
    assert project.run(CONFIG).computed == ["publish", "select", "tokens"]
    assert snapshot(project.results) == expected and tokens.exists()
    os.truncate(project.results / "best/counts/counts.parquet", 20)
    assert project.run(CONFIG).computed == ["counts", "publish", "results"]
    assert snapshot(project.results) == expected
    assert not (project.results / "previous").exists()


def test_a_killed_job_is_explained_and_spoils_no_result(project, expected):
    with paused_in(project, CHANGED, "tokens") as run:
        for job in kills.jobs_of(run):
            job.kill()
    assert run.returncode and "Traceback" not in output(project)
    assert '"Tokenizing" was killed, which most often means that memory' in output(project)
    assert snapshot(project.results) == expected
    assert "Removed 1 unused cache entry and freed" in project.lexmill("clean").stdout
    assert project.run(CONFIG).computed == []
    shutil.rmtree(project.results / "cache")
    assert snapshot(project.results) == expected


def test_a_second_run_waits_and_a_dry_run_does_no_harm(project):
    config = CONFIG | {"model": {"alpha": 0.5}}
    with paused_in(project, config, "train") as first:
        assert project.run(config, "--dry-run").computed == []
        pipes = {"stderr": subprocess.PIPE, "text": True}
        second = subprocess.Popen(project.command(config), env=project.env, **pipes)
        assert any("Another run is using" in line for line in second.stderr)
    assert "Nothing to be done" in second.communicate(timeout=120)[1]
    assert (first.returncode, second.returncode) == (0, 0)


def test_a_corpus_that_changes_while_it_is_read_stores_nothing(project, expected):
    shutil.rmtree(project.results / "cache")
    with paused_in(project, CONFIG, "documents") as run:
        (project.folder / "corpus.csv").write_bytes(EXAMPLE.read_bytes() + b"zebra,sport\n")
    assert run.returncode and "corpus.csv changed during the run" in output(project)
    assert not list(project.results.glob("cache/documents/*/done.json"))
    shutil.copy(EXAMPLE, project.folder / "corpus.csv")
    project.run(CONFIG)
    assert snapshot(project.results) == expected


FULL_DISK = """
mount -t tmpfs -o size=32m tmpfs disk && cp -a results disk/ && cd disk || exit
fallocate -l $(($(df --output=avail -B1 . | tail -1) - {spare})) filler
{command} 2> ../full.txt && exit 1
cp -r results ../after-failure; rm filler
{command} && cp -r results ../after-mending
"""


@pytest.mark.parametrize("spare", [0, 1_200_000])
def test_a_full_disk_is_named_and_spoils_no_result(project, expected, spare):
    unshare = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or project.call([*unshare, "true"]).returncode:
        pytest.skip("needs a private mount namespace")
    (project.folder / "disk").mkdir()
    config = CONFIG | {"features": {"words": {"max_n": 4}}}
    command = shlex.join(map(str, project.command(config, "--directory", project.folder / "disk")))
    done = project.call([*unshare, "sh", "-c", FULL_DISK.format(spare=spare, command=command)])
    assert done.returncode == 0, done.stderr
    said = (project.folder / "full.txt").read_text()
    assert "is full. Free some space" in said.splitlines()[-1] and "Traceback" not in said, said
    assert snapshot(project.folder / "after-failure") == expected
    assert "best/model/ngrams.parquet" in snapshot(project.folder / "after-mending")


def test_a_rule_of_an_importing_workflow_needs_no_run_of_ours(tmp_path):
    (tmp_path / "Snakefile").write_text(
        f"module mill:\n    snakefile: {str(ROOT / 'Snakefile')!r}\n"
        f"    config: {{'corpus': {str(EXAMPLE)!r}}}\n"
        "use rule * from mill as mill_*\n"
        "rule own:\n    output: 'own.txt'\n    run:\n        open(output[0], 'w').close()\n"
    )
    done = Project(tmp_path).call([BIN / "snakemake", "--cores", "1", "own.txt"])
    assert done.returncode == 0, done.stderr
