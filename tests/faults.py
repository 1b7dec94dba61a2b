"""Ways to disturb a command. As a script, `faults.py FOLDER STEP COMMAND...` is killed at that change to the folder."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from itertools import count

_watchers = []


def _audit(event, arguments):
    if not _watchers or event not in ("open", "os.mkdir", "os.rename", "os.remove", "os.rmdir"):
        return
    if isinstance(arguments[0], int) or (event == "open" and not arguments[2] & os.O_CREAT):
        return
    folder, steps, action = watcher = _watchers.pop()  # what the action itself does is not watched
    try:
        path = os.fsdecode(arguments[0])
        if path.startswith(folder) or not path.startswith(os.sep):  # rmtree names files relative to their folder
            action(next(steps))
    finally:
        _watchers.append(watcher)


@cache
def _listen():
    sys.addaudithook(_audit)


@contextmanager
def at_each_change(folder, action):
    """Calls `action(0)`, `action(1)`, ... just before anything in the folder is made, renamed or removed."""
    _listen()
    _watchers.append((str(folder), count(), action))
    try:
        yield
    finally:
        _watchers.clear()


def start(*arguments, **options):
    """A new interpreter."""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([sys.executable, *map(str, arguments)], encoding="utf-8", **pipes, **options)


def finish(process):
    """Its exit code, output and messages."""
    out, err = process.communicate(timeout=600)
    return process.returncode, out, err


if __name__ == "__main__":
    watched, fatal, command, *argv = sys.argv[1:]
    with at_each_change(watched, lambda step: step == int(fatal) and signal.raise_signal(signal.SIGKILL)):
        import_module(f"clesearch.{command}.__main__").main(argv)
