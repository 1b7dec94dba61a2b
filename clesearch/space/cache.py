"""The cache of encoded words, which all indexes share."""

import logging
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Self, TypeVar

import orjson
from xxhash import xxh3_64_digest, xxh3_64_intdigest

from clesearch.support.cache_folder import cache_folder

log = logging.getLogger(__name__)

T = TypeVar("T")

_SUFFIX = ".checked.sqlite"
_TABLE = "CREATE TABLE IF NOT EXISTS words (word TEXT PRIMARY KEY, vector BLOB NOT NULL, checksum BLOB NOT NULL)"
# Damage can turn a value into one of another type, or into text that cannot be decoded.
_ROW = ", ".join(f"CAST(ifnull({column}, '') AS BLOB)" for column in ("word", "vector", "checksum"))
_READ_ONLY = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)
_BROKEN = (
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_ERROR,
    sqlite3.SQLITE_CONSTRAINT,
    sqlite3.SQLITE_TOOBIG,
)


class WordCache:
    """Vectors by word, for one encoder. SQLite lets processes and threads read and write at once.

    A row that fails its checksum counts as missing, and a broken database is started afresh.
    """

    def __init__(self, fingerprint: str) -> None:
        self.path = cache_folder() / "words" / f"{fingerprint}{_SUFFIX}"
        self._unchecked = self.path.with_name(f"{fingerprint}.sqlite")
        self._seed = xxh3_64_intdigest(fingerprint.encode())
        self._has_warned = False

    @classmethod
    def of_all_encoders(cls) -> list[Self]:
        return [cls(path.name.removesuffix(_SUFFIX)) for path in sorted(cache_folder().glob(f"words/*{_SUFFIX}"))]

    def get(self, words: Sequence[str]) -> dict[str, bytes]:
        def select(connection: sqlite3.Connection) -> dict[str, bytes]:
            query = f"SELECT {_ROW} FROM words WHERE word IN (SELECT value FROM json_each(?))"
            rows = connection.execute(query, [orjson.dumps(words).decode()])
            return {word.decode(): vector for word, vector, stored in rows if stored == self._checksum(word, vector)}

        return self._run(select) or {}

    def put(self, vectors: Mapping[str, bytes]) -> None:
        rows = [(word, vector, self._checksum(word.encode(), vector)) for word, vector in vectors.items()]
        if self._run(lambda connection: connection.executemany("INSERT OR REPLACE INTO words VALUES (?, ?, ?)", rows)):
            with suppress(OSError):
                self._unchecked.unlink()  # a cache without checksums, which is never read

    def verify(self) -> bool:
        """Whether all of it was sound. What was not is dropped, and encoded again on next need."""
        is_sound = True

        def check(connection: sqlite3.Connection) -> None:
            nonlocal is_sound
            if connection.execute("PRAGMA integrity_check(1)").fetchone() != ("ok",):
                raise _BrokenError
            rows = connection.execute(f"SELECT rowid, {_ROW} FROM words")
            if bad := [[row] for row, word, vector, stored in rows if stored != self._checksum(word, vector)]:
                is_sound = False
                connection.executemany("DELETE FROM words WHERE rowid = ?", bad)

        try:
            self._attempt(check)
        except _BrokenError:
            self._delete()
            return False
        return is_sound

    def _checksum(self, word: bytes, vector: bytes) -> bytes:
        return xxh3_64_digest(vector, xxh3_64_intdigest(word, self._seed))

    def _run(self, action: Callable[[sqlite3.Connection], T]) -> T | None:
        try:
            return self._attempt(action)
        except _BrokenError:
            log.warning("%s: the word cache is damaged, so its words are encoded again", self.path)
            self._delete()
        with suppress(_BrokenError):  # it could not be deleted
            return self._attempt(action)
        return None

    def _attempt(self, action: Callable[[sqlite3.Connection], T]) -> T | None:
        """A cache that cannot be written, as in a read-only container, only costs time."""
        with suppress(OSError):  # SQLite then cannot open the file, and says so
            self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self.path, timeout=120)) as connection, connection:
                connection.execute(_TABLE)
                return action(connection)
        except UnicodeDecodeError as error:  # SQLite's complaint quotes the damaged bytes
            raise _BrokenError from error
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in _BROKEN:
                raise _BrokenError from error
            if code not in _READ_ONLY:
                advice = "it is safe to delete, and CLESEARCH_CACHE moves it"
                raise OSError(f"{self.path}: the word cache cannot be used ({error}); {advice}") from error
        if not self._has_warned:
            log.warning("%s: cannot be written, so new words are not kept; CLESEARCH_CACHE moves it", self.path)
            self._has_warned = True
        return None

    def _delete(self) -> None:
        for path in (Path(f"{self.path}-journal"), self.path):
            with suppress(OSError):
                path.unlink()


class _BrokenError(Exception):
    """The database itself is damaged, not just a row."""
