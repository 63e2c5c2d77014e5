# On one Linux machine, starts each job's script from a launcher that has its libraries loaded.
# On a cluster, in a conda environment or container, and in an importing workflow, Snakemake starts
# the same scripts in its own way.

import atexit
import subprocess
import sys
from pathlib import Path

from snakemake.script import PythonScript

from pipeline_lib.plan.resources import uses_solver

PREAMBLE = ["snakemake.iocontainers", "snakemake.logging"]


def start_launcher(due):
    own_way = IMPORTED or workflow.deployment_settings.deployment_method
    if own_way or sys.platform != "linux" or not due:
        return
    from pipeline_lib.cache.launcher import Launcher, imports_of

    imports = {
        Path(rule.output[0]).parts[-3]: imports_of(ROOT / "workflow/rules" / rule.script)
        for rule in workflow.rules
        if rule.script
    }
    ahead = list(PREAMBLE)
    for job in (job for key, job in PLAN.jobs.items() if key in due):
        ahead += imports[job.stage] + ["pipeline_lib.models.solvers"] * uses_solver(job)
    launcher, usual = Launcher(dict.fromkeys(ahead)), PythonScript.execute_script
    atexit.register(launcher.close)

    def execute_script(script, path, edit=False):
        if not launcher.alive:
            return usual(script, path, edit)
        modules = PREAMBLE + imports[script.params.job.stage]
        if not launcher.run(path, modules, {"TMPDIR": str(script.resources.tmpdir)}):
            raise subprocess.CalledProcessError(1, f"{sys.executable} {path}")

    PythonScript.execute_script = execute_script
