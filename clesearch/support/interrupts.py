"""Ctrl-C stops a command only while that still leaves its output as it was."""

import signal
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from clesearch.support.errors import AnyPath

_outputs: set[Path] = set()


@contextmanager
def finishing_once_published(outputs: Collection[AnyPath], *, restore: bool) -> Iterator[None]:
    """Around a command. Without `restore`, Ctrl-C then stays off until the process has ended."""
    handler = signal.getsignal(signal.SIGINT)
    _outputs.update(Path(output).resolve() for output in outputs)
    try:
        yield
    finally:
        _outputs.clear()
        if restore and handler is not None and signal.getsignal(signal.SIGINT) != handler:
            signal.signal(signal.SIGINT, handler)


def about_to_publish(target: AnyPath) -> None:
    """If this is the command's own output, and not a cache or a step on the way, there is no going back."""
    if Path(target).resolve() in _outputs and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, signal.SIG_IGN)
