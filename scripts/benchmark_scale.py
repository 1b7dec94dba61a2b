"""From 100,000 passages to three million."""

import shutil
import time
from collections.abc import Callable, Iterable
from itertools import islice
from statistics import fmean, median, quantiles

from benchmark_peers import index_command
from recombined import PASSAGE, recombined
from score_targets import ROWS, topics_of
from testbed import Testbed, command, measure, print_row, write_collection

from clesearch import Searcher
from clesearch.formats.collection import read_collection

SIZES = (100_000, 1_000_000, 3_000_000)


def latencies(search: Callable[[str], object], queries: Iterable[str]) -> tuple[str, str]:
    """The median and the 95th percentile, in milliseconds."""
    times = []
    for query in queries:
        start = time.perf_counter()
        search(query)
        times.append(1000 * (time.perf_counter() - start))
    return f"{median(times):.0f}", f"{quantiles(times, n=20)[-1]:.0f}"


def scale(testbed: Testbed) -> None:
    """In the default space, with `wikiqa`'s held-out topics. The word cache is as the earlier rows leave it."""
    topics, index = (
        topics_of(testbed, next(row for row in ROWS if row.collection == "wikiqa"), 1),
        testbed.work / "scale",
    )
    columns = "Words", "Index, s", "Peak GB", "Disk, GB", "Median, ms", "95th, ms", "MAP", "MAP, `--exact`"
    print_row("Passages", *columns, "Adding 1%, s", "Times as fast", header=True)
    for size in SIZES:
        built = index_command(recombined(testbed, size, PASSAGE), index)
        disk = sum(path.stat().st_size for path in index.rglob("*")) / 1e9
        shortlisted = fmean(testbed.average_precisions_of(topics, "wikiqa", index, "en"))
        with Searcher(index, "en") as searcher:
            words, times = len(searcher.indexes[0].vocabulary), latencies(searcher.search, topics.values())
        exact = fmean(testbed.average_precisions_of(topics, "wikiqa", index, "en", exact=True))
        figures = f"{built.seconds:.0f}", f"{built.gigabytes:.1f}", f"{disk:.1f}", *times
        more = islice(read_collection(recombined(testbed, size, PASSAGE)), size - size // 100, None)
        added = write_collection(testbed.work / "added.jsonl", ((f"added-{docid}", text) for docid, text in more))
        update = measure(command("update", "--index", index, "--input", added)).seconds
        print_row(
            f"{size:,}", f"{words:,}", *figures, shortlisted, exact, f"{update:.1f}", f"{built.seconds / update:.1f}"
        )
    shutil.rmtree(index)
