"""From 100,000 passages to three million."""

import shutil
import time
from collections.abc import Iterable
from itertools import islice
from statistics import fmean, median, quantiles

from benchmark_peers import index_command
from recombined import PASSAGE, recombined
from testbed import Testbed, command, measure, print_row, write_collection

from clesearch import Searcher
from clesearch.formats.collection import read_collection
from clesearch.formats.topics import read_topics

SIZES = (100_000, 1_000_000, 3_000_000)


def latencies(searcher: Searcher, queries: Iterable[str]) -> tuple[str, str]:
    """The median and the 95th percentile, in milliseconds, for 10 hits."""
    times = []
    for query in queries:
        start = time.perf_counter()
        searcher.search(query, k=10)
        times.append(1000 * (time.perf_counter() - start))
    return f"{median(times):.0f}", f"{quantiles(times, n=20)[-1]:.0f}"


def scale(testbed: Testbed) -> None:
    """In the default space, with `wikiqa`'s topics. The word cache is as the earlier rows leave it."""
    topics, index = read_topics(testbed.topics_file("wikiqa")), testbed.work / "scale"
    columns = "Words", "Index, s", "Peak GB", "Disk, GB", "Median, ms", "95th, ms", "MAP", "MAP, `--exact`"
    print_row("Passages", *columns, "Adding 1%, s", header=True)
    for size in SIZES:
        built = index_command(recombined(testbed, size, PASSAGE), index)
        disk = sum(path.stat().st_size for path in index.rglob("*")) / 1e9
        shortlisted = fmean(testbed.average_precisions("wikiqa", index))
        with Searcher(index, "en") as searcher:
            words, times = len(searcher.indexes[0].vocabulary), latencies(searcher, list(topics.values())[::3])
        exact = fmean(testbed.average_precisions("wikiqa", index, exact=True))
        figures = f"{built.seconds:.0f}", f"{built.gigabytes:.1f}", f"{disk:.1f}", *times
        more = islice(read_collection(recombined(testbed, size, PASSAGE)), size - size // 100, None)
        added = write_collection(testbed.work / "added.jsonl", ((f"added-{docid}", text) for docid, text in more))
        update = measure(command("update", "--index", index, "--input", added)).seconds
        print_row(f"{size:,}", f"{words:,}", *figures, f"{shortlisted:.4f}", f"{exact:.4f}", f"{update:.1f}")
    shutil.rmtree(index)
