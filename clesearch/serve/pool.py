"""The open searchers, and the threads that use them."""

import asyncio
import logging
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar

from clesearch.opensearch import ClusterError
from clesearch.search.searcher import Searcher
from clesearch.serve.catalogue import Choice
from clesearch.support.errors import InputError
from clesearch.support.threads import cores

log = logging.getLogger(__name__)

T = TypeVar("T")


class CannotOpen(Exception):
    """No fault of the request's. The cause names files, so it goes to the log alone."""


class _Outdated(Exception):
    pass


class _Shared:
    """A searcher that is closed by the last to let go: the pool, or a running request."""

    def __init__(self, searcher: Searcher, threads: ThreadPoolExecutor) -> None:
        self._searcher, self._threads = searcher, threads
        self._holders, self._lock = 1, threading.Lock()

    def use(self, work: Callable[[Searcher], T]) -> Awaitable[T]:
        with self._lock:
            self._holders += 1
        return _in_thread(self._threads, partial(self._use, work))

    def _use(self, work: Callable[[Searcher], T]) -> T:
        try:
            return work(self._searcher)
        finally:
            self.release()

    def release(self) -> None:
        with self._lock:
            self._holders -= 1
            is_last = not self._holders
        if is_last:
            self._searcher.close()


class SearcherPool:
    """The default searcher, opened at once, and those used last.

    The books are kept on the event loop, so they need no lock, and a request that waits for a searcher takes no
    thread from the others. Any call to a searcher may block, and is made in a thread.
    """

    def __init__(self, open_searcher: Callable[[Choice], Searcher], default: Choice, size: int = 4) -> None:
        self._open_searcher, self._default, self._size = open_searcher, default, size
        self._workers = ThreadPoolExecutor(max(4, cores()))
        # A new language can take minutes and much memory, so the others take turns, and the default never queues.
        self._default_opener, self._other_opener = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._entries = {default: _Shared(open_searcher(default), self._workers)}  # the one used last comes last
        self._opening: dict[Choice, asyncio.Task[None]] = {}

    async def run(self, choice: Choice, work: Callable[[Searcher], T]) -> T:
        """Calls `work` in a thread, with a searcher that has every update made before this call."""
        is_fresh = False
        while True:
            if entry := self._entries.pop(choice, None):
                self._entries[choice] = entry
                with suppress(_Outdated):
                    return await entry.use(work if is_fresh else partial(_if_current, work))
                await self._drop(choice, entry)
                continue
            is_fresh = choice not in self._opening  # an opening that began earlier may have missed an update
            if is_fresh:
                self._opening[choice] = asyncio.create_task(self._open(choice))
            await asyncio.shield(self._opening[choice])

    async def _open(self, choice: Choice) -> None:
        log.info("opening %s with %s", *choice)
        opener = self._default_opener if choice == self._default else self._other_opener
        try:
            await self._drop_outdated()
            searcher = await _in_thread(opener, partial(self._try_opening, choice))
            if searcher is None:
                raise CannotOpen
            if choice != self._default:
                await self._make_room()
            self._entries[choice] = _Shared(searcher, self._workers)
        finally:
            del self._opening[choice]

    def _try_opening(self, choice: Choice) -> Searcher | None:
        """The error ends here, since its traceback holds the files of the half-opened searcher."""
        try:
            return self._open_searcher(choice)
        except (InputError, OSError) as error:
            log.error("cannot open %s with %s: %s", *choice, error)
            return None

    async def _make_room(self) -> None:
        """For one more beside the default, whose place is kept while it is being reopened."""
        while len(others := [choice for choice in self._entries if choice != self._default]) >= self._size - 1:
            await self._drop(others[0], self._entries[others[0]])

    async def _drop_outdated(self) -> None:
        """They would keep the replaced files on the disk."""
        for choice in list(self._entries):
            with suppress(ClusterError):  # a request for that searcher will report it
                entry = self._entries.get(choice)
                if entry and not await entry.use(lambda searcher: searcher.is_current()):
                    await self._drop(choice, entry)

    async def _drop(self, choice: Choice, entry: _Shared) -> None:
        if self._entries.get(choice) is entry:  # another request may have been quicker
            del self._entries[choice]
            await _in_thread(self._workers, entry.release)

    def close(self) -> None:
        self._default_opener.shutdown(cancel_futures=True)
        self._other_opener.shutdown(cancel_futures=True)
        self._workers.shutdown()
        while self._entries:
            self._entries.popitem()[1].release()


def _if_current(work: Callable[[Searcher], T], searcher: Searcher) -> T:
    if not searcher.is_current():
        raise _Outdated
    return work(searcher)


def _in_thread(threads: ThreadPoolExecutor, call: Callable[[], T]) -> Awaitable[T]:
    """The call is made even if the request is cancelled, since it may have a searcher to let go of."""
    return asyncio.shield(asyncio.wrap_future(threads.submit(call)))
