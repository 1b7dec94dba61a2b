"""Start a server, search it from several clients, and compare every response with a run from the command line.

With --leaks, check instead that what the server holds stays level while it opens and closes searchers.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
from leak_test import stays_level
from testbed import command, server

from clesearch.formats.runs import read_run
from clesearch.formats.topics import read_topics
from clesearch.support.cli import positive_int
from clesearch.text.languages import find_language

Ranking = list[tuple[str, np.float32]]
"""Scores in single precision, which is what a run keeps."""


def command_line_run(flags: Sequence[str], topics: str, k: int) -> dict[str, Ranking]:
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder, "run.txt")
        search = command("search", *flags, "--topics", topics, "--hits", k, "--output", run)
        if code := subprocess.run(search).returncode:
            sys.exit(code)
        found = read_run(run) if run.stat().st_size else {}
    return {topic: [(docid, np.float32(score)) for docid, score in hits.items()] for topic, hits in found.items()}


def client(port: int, cases: Iterator[tuple[str, Ranking]], deadline: float) -> list[tuple[str, float]]:
    """Each request's outcome and seconds."""
    outcomes = []
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        while (start := time.perf_counter()) < deadline:
            path, expected = next(cases)
            try:
                connection.request("GET", path)
                hits = json.load(connection.getresponse())["hits"]
                outcome = "same" if [(hit["docid"], np.float32(hit["score"])) for hit in hits] == expected else "other"
            except (OSError, HTTPException, ValueError, KeyError):
                outcome = "error"
                connection.close()
            outcomes.append((outcome, time.perf_counter() - start))
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--index", required=True, action="append", metavar="DIR")
    add("--topics", required=True, metavar="FILE")
    add("--topic-language", default="en", metavar="LANGUAGE")
    add("--model", default="hybrid")
    add("--hits", type=positive_int, default=10, metavar="N")
    add("--clients", type=positive_int, default=8, metavar="N")
    add("--seconds", type=positive_int, default=60, metavar="N")
    add("--leaks", action="store_true", help="on Linux; it updates a copy of the first index")
    add("--requests", type=positive_int, default=1000, metavar="N", help="for --leaks (default: %(default)s)")
    add("--updates", type=positive_int, default=100, metavar="N", help="for --leaks (default: %(default)s)")
    arguments = parser.parse_args()
    language, k, clients = arguments.topic_language, arguments.hits, arguments.clients
    if arguments.leaks:
        queries = list(read_topics(arguments.topics, language=find_language(language).code).values())
        sys.exit(0 if stays_level(arguments.index[0], language, queries, arguments.requests, arguments.updates) else 1)
    flags = [*(f"--index={index}" for index in arguments.index), "--topic-language", language]
    flags += ["--model", arguments.model]

    run = command_line_run(flags, arguments.topics, k)
    cases = [
        ("/api/search?" + urlencode({"q": text, "language": language, "k": k}), run.get(topic, []))
        for topic, text in read_topics(arguments.topics, language=find_language(language).code).items()
    ]
    with server(*flags) as (port, _), ThreadPoolExecutor(clients) as pool:
        deadline = time.perf_counter() + arguments.seconds
        shares = [islice(cycle(cases), number * len(cases) // clients, None) for number in range(clients)]
        done = [outcome for part in pool.map(lambda share: client(port, share, deadline), shares) for outcome in part]
    outcomes, seconds = zip(*done, strict=True)
    errors, mismatches = outcomes.count("error"), outcomes.count("other")
    median, slow = 1000 * np.percentile(seconds, [50, 95])
    print(f"requests\t{len(done)}\nerrors\t{errors}\nmismatches\t{mismatches}")
    print(f"median\t{median:.0f} ms\n95th percentile\t{slow:.0f} ms")
    sys.exit(1 if errors or mismatches else 0)


if __name__ == "__main__":
    main()
