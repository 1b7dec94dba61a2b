"""`load_test.py --leaks`: what a server holds while it opens and closes searchers, as Linux's /proc shows it."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from testbed import print_row, server

from clesearch import update_index

MODELS = ("psq", "ensemble", "agg-idf", "agg-add", "tbt-qt")
"""More than a server keeps open, so that each request opens a searcher and closes another."""
_SAMPLES = 5
_MEMORY_TOLERANCE = 1.1


class Held(NamedTuple):
    descriptors: int
    mappings: int
    """Of the index's files."""
    deleted: int
    threads: int
    megabytes: int


def held_by(process_id: int, folder: Path) -> Held:
    process, opened = Path("/proc", str(process_id)), []
    for descriptor in (process / "fd").iterdir():
        with suppress(FileNotFoundError):
            opened.append(str(descriptor.readlink()))
    mapped = [line for line in (process / "maps").read_text().splitlines() if str(folder) in line]
    deleted = [name for name in opened + mapped if str(folder) in name and name.endswith("(deleted)")]
    status = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
    megabytes = int(status["VmRSS"].split()[0]) // 1000
    return Held(len(opened), len(mapped), len(deleted), int(status["Threads"]), megabytes)


def stays_level(index: str, language: str, queries: Sequence[str], requests: int, updates: int) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        home, texts = Path(scratch).resolve(), cycle(queries)
        copy = shutil.copytree(index, home / "index")
        with (
            server("--index", copy, "--topic-language", language) as (port, process_id),
            closing(HTTPConnection("127.0.0.1", port, timeout=600)) as connection,
        ):

            def search(model: str) -> None:
                connection.request("GET", "/api/search?" + urlencode({"q": next(texts), "model": model}))
                response = connection.getresponse()
                body = response.read().decode()
                if response.status != 200:
                    raise SystemExit(f"error: the server answered {body}")

            def request(number: int) -> None:
                search(MODELS[number % len(MODELS)])

            def update(number: int) -> None:
                update_index(copy, add={"leak-test": f"{next(texts)} {number}"})
                connection.close()  # the server drops an idle one
                search("hybrid")
                search("psq")

            print_row("After", *Held._fields, header=True)
            over_requests = _is_level("requests", requests, len(MODELS), request, lambda: held_by(process_id, home))
            over_updates = _is_level("updates", updates, 1, update, lambda: held_by(process_id, home))
    return over_requests and over_updates


def _is_level(
    name: str, count: int, cycle_length: int, step: Callable[[int], None], measure: Callable[[], Held]
) -> bool:
    """Each sample follows a whole cycle of steps. Memory is judged from the middle on, once Java has warmed up."""
    between, samples = max(count // _SAMPLES // cycle_length, 1) * cycle_length, []
    for number in range(1, between * _SAMPLES + 1):
        step(number)
        if number % between == 0:
            samples.append(measure())
            print_row(f"{number:,} {name}", *samples[-1])
    earlier, middle, last = samples[:-2], samples[len(samples) // 2], samples[-1]
    return (
        last.descriptors <= max(sample.descriptors for sample in earlier)
        and last.mappings <= max(sample.mappings for sample in earlier)  # they dip when Lucene merges
        and last.megabytes <= middle.megabytes * _MEMORY_TOLERANCE
        and not any(sample.deleted for sample in samples)
    )
