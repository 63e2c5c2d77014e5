import json
import os

import pytest

from harness import ROOT
from pipeline_lib.cache.launcher import Launcher, imports_of


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "numpy.py").write_text("raise SystemExit('a file of the user was imported')")
    launcher = Launcher(["no_such_module"])

    def run(code, *modules, **environment):
        (tmp_path / "job.py").write_text(code)
        return launcher.run("job.py", list(modules), environment)

    yield run
    launcher.close()


def test_a_job_finds_its_libraries_loaded_and_still_sets_their_threads(run, tmp_path):
    code = """
import json, os, sys
from pipeline_lib.startup import tune_process
polars, pyarrow = sys.modules["polars"], sys.modules["pyarrow"]
tune_process(int(os.environ["WANTED"]))
seen = [polars.thread_pool_size(), pyarrow.cpu_count(), os.getpid()]
open("seen.json", "w").write(json.dumps(seen))
"""
    processes = {os.getpid()}
    for threads in (3, 1):
        assert run(code, "polars", "pyarrow", WANTED=str(threads))
        *pools, process = json.loads((tmp_path / "seen.json").read_text())
        assert pools == [threads, threads]
        processes.add(process)
    assert len(processes) == 3


@pytest.mark.parametrize(
    "ending", ["raise ValueError", "raise SystemExit('no')", "os.kill(os.getpid(), 9)"]
)
def test_a_failed_job_leaves_nothing_behind_for_the_next(run, ending):
    assert not run(f"import os; os.environ['LEFT'] = '1'; {ending}")
    assert run("import os; assert 'LEFT' not in os.environ")


def test_a_scripts_imports_include_those_in_its_body():
    found = imports_of(ROOT / "workflow/scripts/read_corpus.py")
    assert found == ["pipeline_lib.cache.jobs", "pipeline_lib.reading.corpus"]


def test_importing_the_library_starts_no_thread_pool(run):
    """A fork would inherit the pool without its threads, and wait for them for ever."""
    scripts = (ROOT / "workflow/scripts").glob("*.py")
    modules = [module for script in scripts for module in imports_of(script)]
    code = """
import os, pathlib
names = [path.read_text() for path in pathlib.Path(f"/proc/{os.getppid()}").glob("task/*/comm")]
assert len([name for name in names if not name.startswith(("jemalloc", "polars-ooc"))]) <= 1, names
"""
    assert run(code, *modules, "pipeline_lib.models.solvers")
