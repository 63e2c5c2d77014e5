"""Jobs as real processes, with bodies that fail in each way."""

import errno
import fcntl
import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from pipeline_lib.cache import locks
from pipeline_lib.cache.failures import message_in

JOB = """
import os, sys, time
from pathlib import Path
from pipeline_lib.cache.jobs import Job, running
from pipeline_lib.core.parallel import fork_map
from pipeline_lib.errors import UserError

def hang(_):
    os.write(1, b"ready\\n")
    time.sleep(600)

with running(Job("stage", "key", "Working", Path("cache/stage/key"), {}, {}, {}, 0), 2) as job:
    (job.folder / "half").write_text("half")
"""
needs_full = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")


@pytest.fixture(autouse=True)
def ticket(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    monkeypatch.setenv(locks.TICKETS, "")
    Path("cache/run").mkdir(parents=True)
    locks.issue_ticket(Path("cache"), b"")
    return next(project.folder.glob("cache/run/*.ticket"))


def start(project, body):
    command = [sys.executable, "-c", JOB + textwrap.indent(body, "    ")]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, cwd=project.folder, env=project.env, text=True, **pipes)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("raise UserError('No labels.')", "No labels."),
        ("raise MemoryError", "ran out of memory"),
        ("list(fork_map(lambda _: os.kill(os.getpid(), 9), [1, 2]))", "was killed"),
        *(
            pytest.param(body, "is full", marks=needs_full)
            for body in (
                "list(fork_map(Path('/dev/full').write_text, 'ab'))",
                "import polars as pl; pl.DataFrame({'a': [1]}).write_parquet('/dev/full')",
                "import pyarrow as pa; pa.OSFile('/dev/full', 'w').write(b'a')",
            )
        ),
    ],
)
def test_a_failure_is_explained_and_leaves_only_its_log(project, body, words):
    job = start(project, body)
    said = job.communicate(timeout=60)[1]
    assert job.returncode == 1 and words in said and "Traceback" not in said
    assert os.listdir(project.folder / "cache/stage/key") == ["log.txt"]


def test_a_fault_in_the_code_keeps_its_traceback(project):
    assert "ZeroDivisionError" in start(project, "1 / 0").communicate(timeout=60)[1]
    log = project.folder / "cache/stage/key/log.txt"
    assert "ZeroDivisionError" in log.read_text() and message_in(log) is None


def test_workers_end_with_their_killed_job(project):
    job = start(project, "list(fork_map(hang, [1, 2]))")
    assert [job.stdout.readline() for _ in range(2)] == ["ready\n"] * 2
    job.kill()
    # The pipes close only when the workers are gone too.
    job.communicate(timeout=60)
    assert "memory" in message_in(project.folder / "cache/stage/key/log.txt")


def test_a_new_run_stops_an_orphan_and_waits_for_it(project):
    job = start(project, "list(fork_map(hang, [1, 2]))")
    job.stdout.readline()
    with locks.if_idle(project.folder / "cache") as idle:
        assert not idle
    locks.take_over(project.folder / "cache")
    with (project.folder / "cache/run/jobs").open() as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    job.communicate(timeout=60)
    assert job.returncode == 1 and not (project.folder / "cache/stage/key/done.json").exists()


def test_a_job_of_an_earlier_run_touches_nothing(project, ticket):
    ticket.unlink()
    assert "is over" in start(project, "pass").communicate(timeout=60)[1]
    assert not (project.folder / "cache/stage").exists()


def test_a_file_system_without_locks_still_parts_runs(ticket, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", refuse)
    locks.take_over(Path("cache"))
    assert not ticket.exists()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    ("body", "least"), [("pass", 0), ("list(fork_map(lambda n: len(b'x' * n), [2**26] * 2))", 128)]
)
def test_the_peak_counts_workers_and_not_the_parent(project, body, least):
    ballast = b"x" * 2**27
    start(project, body).communicate(timeout=60)
    del ballast
    peak = json.loads((project.folder / "cache/stage/key/done.json").read_bytes())["peak_mb"]
    assert least <= peak < least + 64
