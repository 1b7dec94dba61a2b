"""The cache of encoded words, which all indexes share."""

import logging
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import orjson
import platformdirs

log = logging.getLogger(__name__)


def cache_folder() -> Path:
    return Path(os.environ.get("CLESEARCH_CACHE") or platformdirs.user_cache_dir("clesearch"))


class WordCache:
    """Vectors by word, for one encoder. SQLite lets processes and threads read and write at once."""

    def __init__(self, fingerprint: str) -> None:
        self._path = cache_folder() / "words" / f"{fingerprint}.sqlite"
        self._has_warned = False

    def get(self, words: Sequence[str]) -> dict[str, bytes]:
        with self._unless_read_only(), self._connection() as connection:
            query = "SELECT word, vector FROM words WHERE word IN (SELECT value FROM json_each(?))"
            return dict(connection.execute(query, [orjson.dumps(words).decode()]))
        return {}

    def put(self, vectors: Mapping[str, bytes]) -> None:
        with self._unless_read_only(), self._connection() as connection, connection:
            connection.executemany("INSERT OR IGNORE INTO words VALUES (?, ?)", vectors.items())

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with suppress(OSError):  # SQLite then cannot open the file, and says so
            self._path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path, timeout=120)) as connection:
            connection.execute("CREATE TABLE IF NOT EXISTS words (word TEXT PRIMARY KEY, vector BLOB NOT NULL)")
            yield connection

    @contextmanager
    def _unless_read_only(self) -> Iterator[None]:
        """A cache that cannot be written, as in a read-only container, only costs time."""
        try:
            yield
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF not in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
                advice = "it is safe to delete, and CLESEARCH_CACHE moves it"
                raise OSError(f"{self._path}: the word cache cannot be used ({error}); {advice}") from error
            if not self._has_warned:
                log.warning("%s: cannot be written, so new words are not kept; CLESEARCH_CACHE moves it", self._path)
                self._has_warned = True
