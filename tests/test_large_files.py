"""Damage that falls between the samples of a file over 4 MiB, and what it costs to notice it."""

import json
import os
import shutil
import time
from contextlib import contextmanager

import numpy as np
import pytest
import xxhash
from support import save_space, scores, snapshot, write, write_jsonl

from clesearch import InputError, build_index, open_space, update_index
from clesearch.formats.manifest import listing_in
from clesearch.index import recount
from clesearch.support.checksums import files, verified
from clesearch.support.checksums.files import sampled_checksum

SAMPLE = 1 << 16
VECTORS = "index/dense/indexed/centred/vectors.npy"
TOKENS = "index/corpus/tokens.npy"
STORED_FIELDS = "index/lucene/*.fdt"
RNG = np.random.default_rng(0)
WORDS = ["".join(letters) for letters in RNG.choice(list("bcdfghklmpqtvwxz"), (12_000, 9))]
QUERY = " ".join(WORDS[:2_000:100])


def build(folder, collection):
    build_index(collection, folder / "index", "de", space=folder / "space", stemmer="none")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("large"), np.random.default_rng(1)
    vectors = dict(zip(WORDS, rng.normal(size=(len(WORDS), 160)), strict=True))
    save_space(folder / "world" / "space", {"de": vectors, "en": dict(list(vectors.items())[:2_000])})
    texts = {f"d{number}": " ".join(row) for number, row in enumerate(rng.choice(WORDS, (2_000, 600)).tolist())}
    build(folder / "world", write_jsonl(folder / "docs.jsonl", texts))
    return folder / "world"


@pytest.fixture
def world(original, tmp_path, monkeypatch):
    """A copy of the index and its space, which has not been opened yet."""
    monkeypatch.setenv("CLESEARCH_CACHE", str(tmp_path / "cache"))
    yield shutil.copytree(original, tmp_path / "world")
    shutil.rmtree(tmp_path / "world")


@pytest.fixture
def readings(monkeypatch):
    """The names of the files that are read whole."""
    names, chunks = [], files._chunks
    monkeypatch.setattr(files, "_chunks", lambda path, size: names.append(path.name) or chunks(path, size))
    return names


def search(world):
    return scores(world / "index", QUERY, k=20, space=world / "space")


def largest(world, pattern):
    return max(world.glob(pattern), key=lambda path: path.stat().st_size)


@contextmanager
def unsampled_change(path):
    """The size, the modification time and the sampled checksum stay."""
    before, status, content = sampled_checksum(path), path.stat(), bytearray(path.read_bytes())
    yield content
    path.write_bytes(content)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert sampled_checksum(path) == before


def flip_a_bit(path):
    with unsampled_change(path) as content:
        content[SAMPLE + 64] ^= 1


def rot(path, monkeypatch):
    """As a failing disk does, leaving no trace in the file's times."""
    before, stamp = verified.stamp(path), verified.stamp
    flip_a_bit(path)
    after = stamp(path)
    monkeypatch.setattr(verified, "stamp", lambda other: before if stamp(other) == after else stamp(other))


def rewrite_manifest(path, **changes):
    manifest = json.loads(path.read_text()) | changes
    manifest = {name: value for name, value in manifest.items() if name != "checksum" and value is not None}
    manifest["checksum"] = xxhash.xxh3_64_hexdigest(json.dumps(manifest, sort_keys=True).encode())
    path.write_text(json.dumps(manifest))


def keep_only_samples(world):
    """As `tests/stored/1` is, whose files are too small for these tests."""
    for path in list(world.rglob("checksums-whole.json")):
        path.unlink()
    for manifest in (world / "index/manifest.json", world / "space/space.json"):
        paths = [path for path in manifest.parent.rglob("*") if path.is_file() and path.stat().st_size]
        named = {path.relative_to(manifest.parent).as_posix(): path for path in paths if path != manifest}
        sizes = {name: path.stat().st_size for name, path in named.items()}
        sums = {name: sampled_checksum(path) for name, path in named.items()}
        rewrite_manifest(manifest, whole=None, files=sizes, checksums=sums)


@pytest.fixture(params=["whole checksums", "only samples"])
def either(request, world):
    if request.param == "only samples":
        keep_only_samples(world)
    return world


def test_a_mebibyte_overwritten_in_the_word_vectors_is_mended(either, original):
    with unsampled_change(either / VECTORS) as content:
        for sample in range(24):
            start = sample * (len(content) - SAMPLE) // 63 + SAMPLE
            content[start : start + 44_000] = b"\xff" * 44_000
    assert search(either) == search(original) != {}
    assert (either / VECTORS).read_bytes() == (original / VECTORS).read_bytes()


@pytest.mark.parametrize("pattern", [STORED_FIELDS, TOKENS, "space/de.npy"])
def test_one_bit_in_what_cannot_be_built_again_is_refused(either, pattern):
    assert search(either)
    flip_a_bit(largest(either, pattern))
    for _ in range(2):
        with pytest.raises(InputError, match=f"the {pattern.partition('/')[0]} is damaged"):
            search(either)


def test_copy_is_read_whole_once(either, readings, monkeypatch):
    search(either)
    assert {"vectors.npy", largest(either, STORED_FIELDS).name} <= set(readings)
    before = snapshot(either)
    readings.clear()
    monkeypatch.setattr(recount, "load_mapped", lambda path: pytest.fail("counted again"))
    search(either)
    assert not readings and snapshot(either) == before


def test_first_start_after_indexing_reads_nothing_whole(world, original, readings):
    shutil.rmtree(world / "index")
    open_space(world / "space")
    build(world, original.parent / "docs.jsonl")
    readings.clear()
    assert search(world) and not readings


def test_read_only_index_is_mended_elsewhere(world, original, monkeypatch, cli):
    flip_a_bit(world / VECTORS)
    before, access = snapshot(world), os.access
    monkeypatch.setattr(os, "access", lambda path, mode: str(world) not in str(path) and access(path, mode))
    assert search(world) == search(original)
    assert cli("verify", index=world / "index").refused("centred", "read-only")
    assert snapshot(world) == before


def test_read_only_index_with_only_samples_is_used_as_it_is(world, original, monkeypatch, cli, caplog):
    keep_only_samples(world)
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode: str(world) not in str(path) and access(path, mode))
    assert search(world) == search(original) and "built again" not in caplog.text
    assert "only sampled checksums of dense/indexed/centred" in cli("verify", index=world / "index").err


@pytest.mark.parametrize("pattern", [STORED_FIELDS, TOKENS, "space/de.npy"])
def test_verify_finds_damage_that_left_no_trace(either, monkeypatch, cli, pattern):
    flags = {"index": either / "index", "space": either / "space"}
    assert cli("verify", **flags).err.count("is sound") == 2
    rot(largest(either, pattern), monkeypatch)
    assert search(either)
    assert cli("verify", **flags).refused("is damaged")
    with pytest.raises(InputError, match="is damaged"):
        search(either)


def test_verify_mends_damage_that_left_no_trace(world, monkeypatch, cli):
    search(world)
    before = snapshot(world)
    rot(world / VECTORS, monkeypatch)
    outcome = cli("verify", index=world / "index")
    assert outcome.code == 0 and "centred: is damaged" in outcome.err
    assert snapshot(world) == before


def test_verify_drops_damaged_data_of_a_space_that_is_not_at_hand(world, cli):
    other = shutil.copytree((world / VECTORS).parent, world / "index/dense/0123456789abcdef/centred")
    assert cli("verify", index=world / "index").code == 0 and other.exists()
    flip_a_bit(other / "vectors.npy")
    assert cli("verify", index=world / "index").code == 0 and not other.exists()


def test_update_gives_whole_checksums_and_none_to_lucenes_files(either):
    update_index(either / "index", {"new": WORDS[0]}, space=either / "space")
    assert set(listing_in(json.loads((either / "index/manifest.json").read_text())).whole) == {"corpus/tokens.npy"}


def test_first_start_after_an_update_reads_nothing_whole(world, readings):
    search(world)
    update_index(world / "index", {"new": WORDS[0]}, space=world / "space")
    readings.clear()
    assert search(world) and not readings


@pytest.mark.parametrize("pattern", [STORED_FIELDS, TOKENS])
def test_update_does_not_make_damage_look_right(world, monkeypatch, pattern):
    search(world)
    rot(largest(world, pattern), monkeypatch)
    with pytest.raises(InputError, match="is damaged"):
        update_index(world / "index", {"new": WORDS[0]}, space=world / "space")
        search(world)


def test_update_does_not_copy_damaged_vectors(world, monkeypatch, caplog):
    search(world)
    rot(world / VECTORS, monkeypatch)
    update_index(world / "index", {"new": WORDS[0]}, space=world / "space")
    assert "centred: is damaged" in caplog.text


def test_adopted_index_is_held_to_lucenes_checksums(world, monkeypatch, cli):
    build_index(world / "index/lucene", world / "adopting", "de", space="none")
    assert cli("verify", index=world / "adopting").code == 0
    rot(largest(world, STORED_FIELDS), monkeypatch)
    assert cli("verify", index=world / "adopting").refused("Pyserini index is damaged", ".fdt")
    with pytest.raises(InputError, match="Pyserini index is damaged"):
        scores(world / "adopting", WORDS[0], model="lm-un")


def test_whole_checksums_that_were_copied_into_another_manifest_do_not_count(world):
    path = world / "index/manifest.json"
    whole = json.loads(path.read_text())["whole"] | {"checksums": {"corpus/tokens.npy": "of an earlier file"}}
    rewrite_manifest(path, build="updated by a version without them", whole=whole)
    assert search(world)


class TestRecord:
    @pytest.fixture(autouse=True)
    def cache(self, tmp_path, monkeypatch):
        monkeypatch.setenv("CLESEARCH_CACHE", str(tmp_path / "cache"))

    def test_file_is_read_only_after_the_tick_of_its_last_change(self, tmp_path):
        path = write(tmp_path / "file", "a")
        assert verified.noted([path], time.time_ns) - path.stat().st_ctime_ns > 10_000_000

    def test_file_that_changes_while_it_is_read_is_not_noted(self, tmp_path):
        path = write(tmp_path / "file", "a")
        assert verified.passes([path], "a", lambda: write(path, "b") and "a")
        assert not verified.passes([path], "a", path.read_text)

    def test_it_is_bounded(self, tmp_path, monkeypatch):
        monkeypatch.setattr(verified, "MAX_ENTRIES", 4)
        for path in [write(tmp_path / str(number), "a") for number in range(20)]:
            verified.noted([path], path.read_text)
        assert 0 < len(list((tmp_path / "cache/verified").iterdir())) <= 4

    def test_process_remembers_where_the_cache_cannot_be_written(self, tmp_path):
        path = write(tmp_path / "cache", "a")
        assert verified.passes([path], "a", path.read_text)
        assert verified.passes([path], "a", lambda: pytest.fail("read again"))
