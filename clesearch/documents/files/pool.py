"""Many files at once, on all cores."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import LifoQueue

from clesearch.documents.document import Document
from clesearch.documents.files.outcome import Skipped
from clesearch.documents.files.reading import Job, read_file
from clesearch.documents.files.table import FILE_TYPES, TEXT
from clesearch.documents.files.worker import Worker
from clesearch.formats.lines import extension, known_encoding
from clesearch.support.threads import cores

_BATCH_FILES = 64
_BATCH_BYTES = 500_000
_MAX_WORKERS = 16


def read_files(paths: Iterable[Path], root: Path, encoding: str | None = None) -> Iterator[Document | Skipped]:
    """A document or the reason for none, for each path in turn. Only a few batches are held at a time."""
    workers = [Worker() for _ in range(min(cores(), _MAX_WORKERS))]
    idle: LifoQueue[Worker] = LifoQueue()  # last in, first out, so that no more processes start than are needed
    for worker in workers:
        idle.put(worker)

    def read(batch: list[Job]) -> list[Document | Skipped]:
        if not any(map(_needs_worker, batch)):
            return [read_file(job) for job in batch]
        worker = idle.get()
        try:
            return worker.read(batch)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(len(workers))
    running: deque[Future[list[Document | Skipped]]] = deque()
    try:
        for batch in _batches(paths, root, known_encoding(encoding)):
            running.append(threads.submit(read, batch))
            if len(running) > 2 * len(workers):
                yield from running.popleft().result()
        while running:
            yield from running.popleft().result()
    finally:
        for worker in workers:
            worker.cancel()
        threads.shutdown(cancel_futures=True)
        for worker in workers:
            worker.close()


def _needs_worker(job: Job) -> bool:
    """Plain text has no parser that could crash, and other files are not opened at all."""
    return FILE_TYPES.get(extension(job.path), TEXT) is not TEXT


def _batches(paths: Iterable[Path], root: Path, encoding: str) -> Iterator[list[Job]]:
    batch: list[Job] = []
    size = 0
    for path in paths:
        batch.append(Job(path, root, encoding))
        with suppress(OSError):  # reading it will tell
            size += path.stat().st_size
        if len(batch) == _BATCH_FILES or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
