# On one Linux machine, starts each job's script from a launcher that has its libraries loaded.
# On a cluster, in a conda environment or container, and in an importing workflow, Snakemake starts
# the same scripts in its own way.

import atexit
import sys
from pathlib import Path

from snakemake.exceptions import WorkflowError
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
    # scikit-learn is slow to import, so the solvers get a launcher that no other job waits for.
    ahead = {}
    for job in (job for key, job in PLAN.jobs.items() if key in due):
        solving = uses_solver(job)
        modules = ahead.setdefault(solving, list(PREAMBLE))
        modules.extend(imports[job.stage])
        if solving:
            modules.append("pipeline_lib.models.solvers")
    launchers = {kind: Launcher(dict.fromkeys(modules)) for kind, modules in ahead.items()}
    for launcher in launchers.values():
        atexit.register(launcher.close)
    usual = PythonScript.execute_script

    def execute_script(script, path, edit=False):
        launcher = launchers.get(uses_solver(script.params.job))
        if not (launcher and launcher.alive):
            return usual(script, path, edit)
        modules = PREAMBLE + imports[script.params.job.stage]
        if not launcher.run(path, modules, {"TMPDIR": str(script.resources.tmpdir)}):
            raise WorkflowError(f"The job failed or was killed: see {script.log[0]}.")

    PythonScript.execute_script = execute_script
