"""Loading documents, so that each one arrives or the build fails."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

import orjson

from clesearch.opensearch import ClusterError
from clesearch.opensearch.connection import PASSING, Connection, Incomplete, Json, Missing, reason_of

_REQUEST_BYTES = 1 << 21
_IN_FLIGHT = 2


class _Item(NamedTuple):
    label: str
    lines: bytes


@contextmanager
def bulk_loader(connection: Connection, alias: str) -> Iterator["BulkLoader"]:
    """Everything has arrived on leaving without an error."""
    with ThreadPoolExecutor(_IN_FLIGHT) as threads:
        loader = BulkLoader(connection, alias, threads)
        yield loader
        loader.flush(leaving=0)


class BulkLoader:
    def __init__(self, connection: Connection, alias: str, threads: ThreadPoolExecutor) -> None:
        self._connection, self._alias, self._threads = connection, alias, threads
        self._waiting: list[_Item] = []
        self._bytes = 0
        self._running: deque[Future[None]] = deque()

    def add(self, key: str, source: Json, label: str) -> None:
        """With a key of our own, a request that is sent twice stores nothing twice. `label` is for messages."""
        lines = b"%b\n%b\n" % (orjson.dumps({"index": {"_id": key}}), orjson.dumps(source))
        self._waiting.append(_Item(label, lines))
        self._bytes += len(lines)
        if self._bytes >= _REQUEST_BYTES:
            self.flush(leaving=_IN_FLIGHT)

    def flush(self, leaving: int) -> None:
        if self._waiting:
            self._running.append(self._threads.submit(self._send, self._waiting))
            self._waiting, self._bytes = [], 0
        while len(self._running) > leaving:
            self._running.popleft().result()

    def _send(self, items: list[_Item]) -> None:
        def attempt(client: Any) -> list[_Item]:
            # Without `require_alias`, writing to an index that has been deleted would create it anew.
            body = b"".join(item.lines for item in items)
            answers = client.bulk(body=body, index=self._alias, require_alias=True)["items"]
            results = zip(items, (answer["index"] for answer in answers), strict=True)
            rejected = [(item, result) for item, result in results if result["status"] not in (200, 201)]
            for item, result in rejected:
                if result["status"] not in PASSING:
                    kind = Missing if result["status"] == 404 else ClusterError
                    raise kind(self._connection.message(f"store {item.label}", reason_of(result.get("error"))))
            if len(rejected) == len(items):
                raise Incomplete(f"{items[0].label} is rejected ({reason_of(rejected[0][1].get('error'))})")
            return [item for item, _ in rejected]

        while items:  # a busy cluster is waited for as long as it takes some of them
            items = self._connection.call("store the documents", attempt)
