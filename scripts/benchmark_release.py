"""Beside the last release: a newcomer's waits from an empty word cache, and queries on a cluster."""

import os
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from statistics import median
from unittest.mock import patch

from testbed import COLLECTIONS, ROOT, Testbed, command, measure, new_word, print_row

_LATENCY = """
import sys, time
from statistics import median
from clesearch import Searcher
from clesearch.formats.topics import read_topics

cluster, name, topics = sys.argv[1:]
queries, times = list(read_topics(topics).values()), []
with Searcher(name, "en", cluster=cluster) as searcher:
    searcher.batch_search(queries[:400], list(map(str, range(400))))  # warms the cluster, and caches the words
with Searcher(name, "en", cluster=cluster) as searcher:
    for query in queries[200:400]:
        start = time.perf_counter()
        searcher.search(query, k=10)
        times.append(1000 * (time.perf_counter() - start))
print(median(times))
"""


def waits(checkout: Path, collection: Path) -> dict[str, float]:
    """The models are downloaded already. `python -m` runs the package in the current folder."""
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, CLESEARCH_CACHE=scratch), chdir(checkout):
        index = Path(scratch, "index")

        def search(language: str, query: str) -> float:
            return measure(command("search", "--index", index, "--topic-language", language, "--query", query)).seconds

        indexing = measure(command("index", "--input", collection, "--language", "fr", "--index", index)).seconds
        return {
            "From an empty word cache to the first hit, `help` in French": indexing + search("en", "insert a table"),
            "The first search in another query language": search("de", "Tabelle einfügen"),
            "A cold `--query` with a word never seen": search("en", f"insert a {new_word()} table"),
        }


def first_minutes(testbed: Testbed) -> None:
    if not testbed.release:
        print("Name a checkout with --release to compare with it.")
        return
    collection = (testbed.data / COLLECTIONS["help-fr"].documents).resolve()
    rounds = [(waits(ROOT, collection), waits(testbed.release, collection)) for _ in range(testbed.repeats)]
    print_row("Work", "Seconds", "The release's seconds", "Times as fast", header=True)
    for name in rounds[0][0]:
        ours, theirs = (median(each[name] for each in side) for side in zip(*rounds, strict=True))
        print_row(name, *(f"{figure:.1f}" for figure in (ours, theirs, theirs / ours)))


def cluster_queries(testbed: Testbed) -> None:
    """It replaces testbed-* in the cluster."""
    if not testbed.release or not testbed.cluster:
        print("Name a checkout with --release and a cluster with --cluster to compare them there.")
        return

    def milliseconds(checkout: Path, name: str, collection: str, flags: list[object]) -> float:
        documents, topics = testbed.data / COLLECTIONS[collection].documents, testbed.topics_file(collection)
        where = "--index", name, "--cluster", testbed.cluster, "--overwrite"
        indexing = command("index", "--input", documents.resolve(), "--language", "de", *where, *flags)
        timing = [sys.executable, "-c", _LATENCY, testbed.cluster, name, str(topics.resolve())]
        with chdir(checkout):
            measure(indexing)
            return float(measure(timing).output.split()[-1])

    print_row("One query for 10 hits", "Median, ms", "The release's", "Times as fast", header=True)
    in_proc = ["--space", Path(testbed.space("proc")).resolve()]
    for collection, space, flags in (
        ("wikiqa", "proc", in_proc),
        ("help-de", "default", []),
    ):
        ours = milliseconds(ROOT, "testbed-ours", collection, flags)
        theirs = milliseconds(testbed.release, "testbed-release", collection, flags)
        print_row(f"`{collection}`, {space} space", f"{ours:.0f}", f"{theirs:.0f}", f"{theirs / ours:.1f}")
