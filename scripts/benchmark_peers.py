"""Whole commands, start-up included, taking turns with their peers."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

from recombined import DOCUMENT, recombined
from testbed import COLLECTIONS, Measured, Testbed, command, measure, new_word, print_row, write_collection

from clesearch import open_space
from clesearch.__main__ import COMMANDS
from clesearch.formats.collection import read_collection
from clesearch.space import DEFAULT_ENCODER
from clesearch.support.arrays import unit

SENTENCES = "europarl-100k-de"
_EVERY_NTH_ENCODED = 20


def peer(name: str, *arguments: object) -> list[str]:
    return [sys.executable, str(Path(__file__).with_name("peers.py")), name, *map(str, arguments)]


def header() -> None:
    print_row("Work", "Seconds", "GB", "Peer's seconds", "Peer's GB", "Times as fast", header=True)


def compare(repeats: int, theirs: Callable[[], Measured], ours: dict[str, Callable[[], Measured]]) -> None:
    rounds = [{name: run() for name, run in {"": theirs, **ours}.items()} for _ in range(repeats)]
    taken = {name: median(runs[name].seconds for runs in rounds) for name in rounds[0]}
    for name in ours:
        figures = taken[name], rounds[-1][name].gigabytes, taken[""], rounds[-1][""].gigabytes, taken[""] / taken[name]
        print_row(name, *(f"{figure:.1f}" for figure in figures))


def keyed_vectors(testbed: Testbed, code: str) -> Path:
    path = testbed.work / f"peer-{code}.kv"
    if not path.exists():
        from gensim.models import KeyedVectors

        side = open_space(testbed.space("proc")).sides[code]
        keyed = KeyedVectors(side.matrix.shape[1])
        keyed.add_vectors(side.words, unit(side.matrix))
        keyed.save(str(path))
    return path


def in_two_files(testbed: Testbed, collection: Path) -> Path:
    """Pyserini's indexer takes a thread a file."""
    folder = testbed.work / f"{collection.name}.halves"
    if not folder.exists():
        documents = list(read_collection(collection))
        for half in (0, 1):
            write_collection(folder / f"{half}.jsonl", documents[half::2])
    return folder


def stock_search(testbed: Testbed, topics: Path, hits: int, similarity: str = "--bm25") -> Measured:
    flags = "--index", testbed.index(SENTENCES, "proc") / "lucene", "--topics", topics, "--language", "de", similarity
    return measure(
        command("lucene", "pyserini.search.lucene", *flags, "--hits", hits, "--output", testbed.work / "run")
    )


def search(testbed: Testbed, space: str, *flags: object, language: str = "en") -> Measured:
    return measure(command("search", "--index", testbed.index(SENTENCES, space), "--topic-language", language, *flags))


def whole_runs(testbed: Testbed) -> None:
    topics, index = testbed.topics_file(SENTENCES), testbed.index(SENTENCES, "proc")
    german, output = testbed.topics_file(SENTENCES, "de"), ("--hits", 1000, "--output", testbed.work / "run")
    flags = "--topics", topics, *output
    for space, model in (("proc", "ensemble"), ("proc", "hybrid"), ("default", "hybrid")):
        search(testbed, space, *flags, "--model", model)  # fills the word cache, and the index's own
    header()
    compare(
        testbed.repeats,
        lambda: stock_search(testbed, german, 1000, "--qld"),
        {"`lm-un`": lambda: search(testbed, "proc", "--topics", german, *output, "--model", "lm-un", language="de")},
    )
    compare(
        testbed.repeats,
        lambda: stock_search(testbed, german, 1000),
        {
            f"`hybrid`, {space} space": lambda space=space: search(testbed, space, *flags)
            for space in ("proc", "default")
        },
    )
    vectors = keyed_vectors(testbed, "en"), keyed_vectors(testbed, "de")
    by_hand = peer(
        "ensemble", index / "lucene", index / "dense/indexed/agg-idf", *vectors, topics, testbed.work / "run"
    )
    compare(
        testbed.repeats,
        lambda: measure(by_hand),
        {"`ensemble`": lambda: search(testbed, "proc", *flags, "--model", "ensemble")},
    )


def cold_queries(testbed: Testbed) -> None:
    query, topics = "pesticides in baby food", testbed.work / "one.tsv"
    topics.write_text("1\tPestizide in Babynahrung\n")
    for space in ("proc", "default"):
        search(testbed, space, "--query", query)
    header()
    compare(
        testbed.repeats,
        lambda: stock_search(testbed, topics, 10),
        {
            "One `--query`, proc space": lambda: search(testbed, "proc", "--query", query),
            "One `--query`, default space": lambda: search(testbed, "default", "--query", query),
            "The same with a word never seen": lambda: search(testbed, "default", "--query", f"{query} {new_word()}"),
        },
    )
    slowest = max(measure(command(name, "--help")).seconds for name in COMMANDS if name != "lucene")
    print_row("`--help`, the slowest command's", f"{slowest:.2f}", "", "", "", "")


def index_command(collection: Path, index: Path, *flags: object) -> Measured:
    shutil.rmtree(index, ignore_errors=True)
    return measure(command("index", "--input", collection, "--language", "de", "--index", index, *flags))


def indexing(testbed: Testbed) -> None:
    sentences, documents = testbed.data / COLLECTIONS[SENTENCES].documents, recombined(testbed, 300_000, DOCUMENT)
    ready, scratch = keyed_vectors(testbed, "de"), testbed.work / "scratch"
    header()
    for name, collection, vectors, repeats in (
        ("100K sentences", sentences, ready, testbed.repeats),
        ("100K sentences, the peer reading `.vec`", sentences, testbed.vectors("de"), 1),
        ("300K documents", documents, ready, 1),
    ):
        folder = in_two_files(testbed, collection)

        def theirs(folder: Path = folder, vectors: Path = vectors) -> Measured:
            shutil.rmtree(scratch, ignore_errors=True)
            flags = "--collection", "JsonCollection", "--input", folder, "--index", scratch, "--language", "de"
            sparse = measure(command("lucene", "pyserini.index.lucene", *flags, "--threads", 2, "--storeContents"))
            dense = measure(peer("dense_index", folder, vectors, scratch / "dense"))
            return Measured(sparse.seconds + dense.seconds, max(sparse.gigabytes, dense.gigabytes), "")

        ours = partial(index_command, folder, scratch, "--space", testbed.space("proc"))
        compare(repeats, theirs, {f"`index`, {name}": ours})
    shutil.rmtree(scratch)


def default_space(testbed: Testbed) -> None:
    """The peer encodes every twentieth document, and that part of its time is counted twenty times."""
    folder = in_two_files(testbed, testbed.data / COLLECTIONS["wikiqa"].documents)

    def theirs() -> Measured:
        sampled = measure(peer("encode_documents", folder, DEFAULT_ENCODER, _EVERY_NTH_ENCODED))
        return sampled._replace(seconds=sampled.seconds + (_EVERY_NTH_ENCODED - 1) * float(sampled.output.split()[-1]))

    def ours() -> Measured:
        with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, CLESEARCH_CACHE=scratch):
            return index_command(folder, Path(scratch, "index"))

    header()
    compare(1, theirs, {"`index`, `wikiqa`, default space, empty cache": ours})
