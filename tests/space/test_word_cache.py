"""A damaged word cache never gives a wrong vector."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest
from support import SAMPLE, scores, write

from clesearch import build_index
from clesearch.index import centred
from clesearch.space.cache import WordCache

VECTORS = {f"wört{number}": bytes([number]) * 700 for number in range(12)}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CLESEARCH_CACHE", str(tmp_path / "cache"))
    return WordCache("model")


def flip(path, place, bit=0):
    content = bytearray(path.read_bytes())
    content[place] ^= 1 << bit
    path.write_bytes(content)


def test_one_bit_changes_no_hit(tmp_path, cache, monkeypatch, cli, tiny_model):
    monkeypatch.setattr(centred, "FREQUENT_WORDS", 20)
    first = (SAMPLE / "de.jsonl").read_text(encoding="utf-8").splitlines()[:3]
    build_index(write(tmp_path / "de.jsonl", "\n".join(first)), tmp_path / "index", "de", space=tiny_model)
    expected = scores(tmp_path / "index", "wolf")
    [real] = WordCache.of_all_encoders()
    vector = real.get(["wolf"])["wolf"]
    flip(real.path, real.path.read_bytes().index(vector) + 1, bit=6)
    assert scores(tmp_path / "index", "wolf") == expected != {}
    assert real.get(["wolf"]) == {"wolf": vector}

    flip(real.path, real.path.read_bytes().rindex(vector))
    assert "encoded again" in cli("verify", index=tmp_path / "index").err
    assert "encoded again" not in cli("verify", index=tmp_path / "index").err


def test_any_flipped_bit_at_most_loses_words(cache):
    cache.put(VECTORS)
    sound, rng = cache.path.read_bytes(), np.random.default_rng(0)
    structure = [place for place in range(len(sound)) if sound[place] > len(VECTORS) or place % 4096 < 120]
    for place in rng.choice(structure, 150, replace=False).tolist():
        cache.path.write_bytes(sound)
        flip(cache.path, place, int(rng.integers(8)))
        assert cache.get(list(VECTORS)).items() <= VECTORS.items(), place
        cache.verify()
        cache.put(VECTORS)
        assert cache.get(list(VECTORS)) == VECTORS, place


def test_row_belongs_to_its_word(cache):
    cache.put({"dog": b"vector"})
    with closing(sqlite3.connect(cache.path)) as connection, connection:
        connection.execute("UPDATE words SET word = 'fog'")
    assert cache.get(["dog", "fog"]) == {}
    assert [cache.verify(), cache.verify()] == [False, True]


def test_broken_database_is_started_afresh(cache):
    write(cache.path, b"x" * 10_000)
    assert cache.get(["dog"]) == {}
    cache.put({"dog": b"vector"})
    assert cache.get(["dog"]) == {"dog": b"vector"}


def test_cache_without_checksums_is_replaced(cache):
    earlier = write(cache.path.with_name("model.sqlite"), b"")
    with closing(sqlite3.connect(earlier)) as connection, connection:
        connection.execute("CREATE TABLE words (word TEXT PRIMARY KEY, vector BLOB NOT NULL)")
        connection.execute("INSERT INTO words VALUES ('dog', x'00')")
    assert cache.get(["dog"]) == {}
    cache.put({"dog": b"vector"})
    assert not earlier.exists()


def test_cache_that_cannot_be_written_warns_once(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("CLESEARCH_CACHE", str(write(tmp_path / "file", "")))
    cache = WordCache("model")
    cache.put({"dog": b"vector"})
    assert cache.get(["dog"]) == {}
    assert caplog.text.count("CLESEARCH_CACHE") == 1
