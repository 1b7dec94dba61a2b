"""A process that reads files, so that a reader that crashes or hangs loses one file only.

It is a new interpreter: a fork is unsafe beside the JVM, and `multiprocessing` would run the user's script again.
"""

import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from clesearch.documents.document import Document
from clesearch.documents.files import limits
from clesearch.documents.files.outcome import Cause, Skipped
from clesearch.documents.files.reading import Job, read_file

_START = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve(float(sys.argv[1]))"
_READY = "ready"
_PIPE_BUFFER = 1 << 20  # each read has to win the GIL back from the thread that indexes


class Worker:
    """The parent's end. The process starts on first need, and again after it has died."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._is_cancelled = False

    def read(self, jobs: list[Job]) -> list[Document | Skipped]:
        results: list[Document | Skipped] = []
        while len(results) < len(jobs) and not self._is_cancelled:
            process = self._process or self._start()
            assert process.stdin and process.stdout
            since = time.monotonic()
            try:
                _send(jobs[len(results) :], process.stdin)
                while len(results) < len(jobs):
                    result = pickle.load(process.stdout)
                    if isinstance(result, ImportError):  # the installation's fault, and not the file's
                        raise result
                    results.append(result)
                    since = time.monotonic()
            except (EOFError, OSError, pickle.UnpicklingError):
                # The worker's clock starts a little before ours.
                is_late = time.monotonic() - since > 0.9 * limits.MAX_SECONDS
                results.append(jobs[len(results)].skipped(Cause.TOO_SLOW if is_late else Cause.BROKEN))
                self.close()
        return results

    def cancel(self) -> None:
        """Makes `read` return soon. Any thread may call it."""
        self._is_cancelled = True
        if process := self._process:
            process.kill()

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()

    def _start(self) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-c", _START, str(limits.MAX_SECONDS), *map(str, sys.path)]
        process = self._process = subprocess.Popen(command, _PIPE_BUFFER, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert process.stdout
        # Whatever the interpreter prints as it starts comes before this line.
        if not any(line.strip() == _READY.encode() for line in process.stdout):
            raise RuntimeError("the process that reads files did not start")
        return process


def serve(max_seconds: float) -> None:
    """The worker's end. It stops when the parent's pipes close."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    print(f"\n{_READY}", flush=True)
    answers = os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for output in (1, 2):  # what libraries print
        os.dup2(nowhere, output)
    _cap_memory()
    with suppress(EOFError, BrokenPipeError):
        while True:
            for job in pickle.load(sys.stdin.buffer):
                result: Document | Skipped | ImportError
                try:
                    with _dying_after(max_seconds):
                        result = read_file(job)
                except ImportError as error:
                    result = error
                _send(result, answers)


@contextmanager
def _dying_after(seconds: float) -> Iterator[None]:
    """Neither way needs the GIL, so a hang in native code ends too. The first costs a thread each time."""
    if sys.platform == "win32":
        faulthandler.dump_traceback_later(seconds, exit=True)
        try:
            yield
        finally:
            faulthandler.cancel_dump_traceback_later()
    else:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_REAL, seconds)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)


def _send(message: Any, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _cap_memory() -> None:
    if sys.platform == "linux":  # other systems do not enforce it
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        if soft == resource.RLIM_INFINITY or soft > limits.MAX_MEMORY_BYTES:
            resource.setrlimit(resource.RLIMIT_AS, (limits.MAX_MEMORY_BYTES, hard))
