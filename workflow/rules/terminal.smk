# Shapes what a run says in the terminal. Snakemake's full account stays in `.snakemake/log/`, and
# `--verbose` shows it. A workflow that imports this one as a module keeps its own output.

import atexit
import logging
import os
import sys

from snakemake.logging import get_event, logger
from snakemake_interface_executor_plugins.settings import ExecMode
from snakemake_interface_logger_plugins.common import LogEvent

from pipeline_lib.cli.ending import Mistakes, closing_words

CHATTER_EVENTS = (
    LogEvent.WORKFLOW_STARTED,
    LogEvent.RESOURCES_INFO,
    LogEvent.JOB_INFO,
    LogEvent.JOB_STARTED,
    LogEvent.JOB_FINISHED,
    LogEvent.PROGRESS,
)
CHATTER = (
    "Assuming unrestricted",
    "Building DAG",
    "Using shell",
    "Conda environments: ignored",
    "Select jobs",
    "Elapsed time",
)


class Terminal(logging.Filter):
    """Stands before Snakemake's own filter on the handler that writes to the terminal."""

    def __init__(self):
        self.mistakes = Mistakes(PLAN, WORKING)
        self.started = self.failed = self.stopped = False
        self.tables = 0
        self.held = []

    def filter(self, record):
        event, message = get_event(record), str(record.msg)
        self.started |= event == LogEvent.WORKFLOW_STARTED
        self.failed |= record.levelno >= logging.ERROR
        self.stopped |= message.startswith("Terminating processes on user request")
        if event == LogEvent.PROGRESS and record.done == record.total:
            # A second attempt has made up for any failure.
            self.failed = False
        if workflow.output_settings.verbose:
            return True
        if event == LogEvent.JOB_INFO and (workflow.dryrun or not workflow.local_exec):
            self.announce(PLAN.jobs.get(record.wildcards.get("key")))
        if event in CHATTER_EVENTS or message.startswith(CHATTER):
            return False
        if event == LogEvent.RUN_INFO:
            # A dry run gives its table of jobs twice.
            self.tables += 1
            return workflow.dryrun and self.tables == 1
        if self.failed and (self.stopped or self.mistakes.found()):
            # A job that is still running looks like a killed one, so the end may yet need this.
            self.held += [message] if record.levelno >= logging.ERROR else []
            return False
        return self.failed or not message.startswith("Complete log")

    def announce(self, job):
        """A job that runs here says its own title."""
        if job and not SILENT:
            print(f"{'Due' if workflow.dryrun else 'Submitting'}: {job.title}", file=sys.stderr)

    def close(self):
        if self.stopped:
            print("Stopped. The same command carries on from here.", file=sys.stderr)
        if self.stopped or not DUE:
            return
        for message in (self.mistakes.found() or self.held) if self.failed else ():
            print(message, file=sys.stderr)
        if self.started and not (self.failed or workflow.dryrun or SILENT):
            sys.stderr.write(closing_words(PLAN, WORKING, Path(workflow.workdir_init)))


WORKING = Path.cwd()
SILENT = any(level.name == "ALL" for level in workflow.output_settings.quiet or ())

if workflow.exec_mode == ExecMode.DEFAULT and not IMPORTED:
    # On a full disk, each line that Snakemake cannot log would print a traceback.
    logging.raiseExceptions = False
    for handler in logger.handlers:
        if handler.name == "DefaultStreamHandler":
            handler.filters.insert(0, Terminal())
            atexit.register(handler.filters[0].close)
            # Jobs leave a mistake to be shown here, once and last.
            os.environ.update(LEXMILL_TERMINAL="silent" if SILENT else "on")
