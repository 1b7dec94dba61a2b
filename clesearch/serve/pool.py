"""The open searchers, and the threads that use them."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from clesearch.errors import InputError
from clesearch.search.searcher import Searcher
from clesearch.serve.catalogue import Choice
from clesearch.threads import cores

log = logging.getLogger(__name__)

T = TypeVar("T")


class CannotOpen(Exception):
    """No fault of the request's. The cause names files, so it goes to the log alone."""


@dataclass(eq=False)
class _Entry:
    searcher: Searcher
    holders: int = 1
    """The pool itself until it drops the entry, and each running request."""

    def release(self) -> None:
        self.holders -= 1
        if not self.holders:
            self.searcher.close()


class SearcherPool:
    """The default searcher, opened at once, and those used last.

    The books are kept on the event loop, so they need no lock, and a request that waits for a searcher takes no
    thread from the others.
    """

    def __init__(self, open_searcher: Callable[[Choice], Searcher], default: Choice, size: int = 4) -> None:
        self._open_searcher, self._default, self._size = open_searcher, default, size
        self._entries = {default: _Entry(open_searcher(default))}  # the one used last comes last
        self._opening: dict[Choice, asyncio.Task[None]] = {}
        self._opener = ThreadPoolExecutor(1)  # opening is slow, and may write to the index
        self._workers = ThreadPoolExecutor(max(4, cores()))

    async def run(self, choice: Choice, work: Callable[[Searcher], T]) -> T:
        """Calls `work` in a thread, with a searcher that has every update made before this call."""
        entry = self._entries.get(choice)
        if entry is None or not entry.searcher.is_current():
            entry = await self._fresh(choice)
        self._entries[choice] = self._entries.pop(choice)
        entry.holders += 1
        running = asyncio.wrap_future(self._workers.submit(work, entry.searcher))
        # The thread goes on if the request is cancelled, so it is the thread's end that lets go.
        running.add_done_callback(lambda _: entry.release())
        return await asyncio.shield(running)

    async def _fresh(self, choice: Choice) -> _Entry:
        while True:
            is_ours = choice not in self._opening
            if is_ours:
                self._opening[choice] = asyncio.create_task(self._open(choice))
            await asyncio.shield(self._opening[choice])
            # An opening that began before this request may have missed an update.
            if (entry := self._entries.get(choice)) and (is_ours or entry.searcher.is_current()):
                return entry

    async def _open(self, choice: Choice) -> None:
        log.info("opening %s with %s", *choice)
        try:
            searcher = await asyncio.wrap_future(self._opener.submit(self._open_searcher, choice))
        except (InputError, OSError) as error:
            log.error("cannot open %s with %s: %s", *choice, error)
            raise CannotOpen from error
        finally:
            del self._opening[choice]
        self._drop_outdated()
        if choice in self._entries:
            self._entries.pop(choice).release()
        self._entries[choice] = _Entry(searcher)
        if len(self._entries) > self._size:
            self._entries.pop(next(other for other in self._entries if other != self._default)).release()

    def _drop_outdated(self) -> None:
        """They would keep the replaced files on the disk."""
        for choice in [choice for choice, entry in self._entries.items() if not entry.searcher.is_current()]:
            self._entries.pop(choice).release()

    def close(self) -> None:
        self._opener.shutdown(cancel_futures=True)
        self._workers.shutdown(cancel_futures=True)
        while self._entries:
            self._entries.popitem()[1].release()
