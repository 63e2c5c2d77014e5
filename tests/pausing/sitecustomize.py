"""On PYTHONPATH, stops a run's processes when a job of the stage PAUSE_IN first opens a file.

A small job is over too soon to be caught from outside.
"""

import os
import signal
import sys

log = None


def pause(event, arguments):
    global log
    if event != "open" or "PAUSE_IN" not in os.environ:
        return
    path = str(arguments[0])
    if log and path != log:
        del os.environ["PAUSE_IN"]
        os.killpg(0, signal.SIGSTOP)
    elif f"cache/{os.environ['PAUSE_IN']}/" in path and path.endswith("log.txt"):
        log = path if arguments[1] == "w" else None


sys.addaudithook(pause)
