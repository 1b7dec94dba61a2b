"""Sharing work between cores, with one thread for each matrix product.

That is faster than letting a library split every small product, and a result no longer depends on the number of cores.
"""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import cache
from types import ModuleType
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_LIMIT_LOCK = threading.Lock()
_limit_holders = 0
_limit: Any = None
_torch_holders = 0
_torch_threads = 0


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def one_thread_per_product() -> Iterator[None]:
    """NumPy uses only the thread that calls it, until the last of those who are in this context has left."""
    global _limit, _limit_holders
    with _LIMIT_LOCK:
        if not _limit_holders:
            _limit = _blas().limit(limits=1)
        _limit_holders += 1
    try:
        yield
    finally:
        with _LIMIT_LOCK:
            _limit_holders -= 1
            if not _limit_holders:
                _limit.restore_original_limits()


@contextmanager
def product_pool() -> Iterator[ThreadPoolExecutor]:
    """A thread a core. While it is open, NumPy, and torch if it is loaded, use only the thread that calls them.

    Several may be open at once, so that short work does not wait for long work to end.
    """
    torch = sys.modules.get("torch")

    def limit_torch() -> None:
        if torch:
            torch.get_num_threads()  # torch sets a thread up on first use, which would undo the next line
            torch.set_num_threads(1)

    with one_thread_per_product(), _restoring_threads(torch) if torch else nullcontext():
        pool = ThreadPoolExecutor(cores(), initializer=limit_torch)
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def _restoring_threads(torch: ModuleType) -> Iterator[None]:
    """torch's limit is process-wide, so the last to leave puts back what the first found."""
    global _torch_holders, _torch_threads
    with _LIMIT_LOCK:
        if not _torch_holders:
            _torch_threads = torch.get_num_threads()
        _torch_holders += 1
    try:
        yield
    finally:
        with _LIMIT_LOCK:
            _torch_holders -= 1
            if not _torch_holders:
                torch.set_num_threads(_torch_threads)


def in_parallel(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map` on all cores, for work that releases the GIL. Only a few items are held at a time."""
    with ThreadPoolExecutor(cores()) as pool, one_thread_per_product():
        running: deque[Future[R]] = deque()
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > cores():
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


@cache
def _blas() -> Any:
    import numpy  # noqa: F401  (the controller sees only libraries that are loaded)
    from threadpoolctl import ThreadpoolController

    # faiss's OpenBLAS is left alone: it takes its threads from OpenMP, whose limit belongs to the calling thread.
    controller = ThreadpoolController().select(user_api="blas")
    return controller.select(
        filepath=[info["filepath"] for info in controller.info() if info.get("threading_layer") != "openmp"]
    )
