"""Each command and Python entry point, on the bundled sample or few words, and on a large input."""

import json
import shutil
import time
from functools import partial
from itertools import islice
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

from benchmark_peers import SENTENCES, index_command
from benchmark_scale import latencies
from recombined import PASSAGE, recombined
from testbed import (
    ROOT,
    TRANSLATOR,
    Measured,
    Testbed,
    command,
    measure,
    measure_call,
    new_word,
    print_row,
    server,
    write_collection,
)

from clesearch import Searcher
from clesearch.formats.collection import read_collection
from clesearch.search.models import MODELS

QUERY = '"national park" wolves -sheep'


def row(name: str, *measured: Measured) -> None:
    print_row(name, *(text for one in measured for text in (f"{one.seconds:.1f}", f"{one.gigabytes:.1f}")))


def python(call: str) -> Measured:
    return measure_call("from clesearch import Searcher, build_index, update_index", call)


def first_response(index: Path) -> Measured:
    start = time.perf_counter()
    with server("--index", index) as (port, pid):
        urlopen(f"http://127.0.0.1:{port}/api/search?q=wolf&language=en").close()
        seconds, status = time.perf_counter() - start, Path(f"/proc/{pid}/status").read_text()
    return Measured(seconds, int(status.partition("VmHWM:")[2].split()[0]) / 1e6, "")


def entry_points(testbed: Testbed) -> None:
    """Small is the sample of 36 documents with its topics; large is 100,000 passages with `wikiqa`'s 612."""
    scratch, space = testbed.work / "entry-points", testbed.space("proc")
    shutil.rmtree(scratch, ignore_errors=True)
    small = ROOT / "collections/sample/de.jsonl", ROOT / "topics/sample.en.tsv", ROOT / "qrels/sample.de.txt"
    large = recombined(testbed, 100_000, PASSAGE), testbed.topics_file("wikiqa"), testbed.data / "wikiqa/qrels.txt"
    tasks = {scratch / "small": small, scratch / "large": large}
    print_row("Work", "Small, s", "GB", "Large, s", "GB", header=True)
    row("`index`", *(index_command(task[0], home / "index", "--space", space) for home, task in tasks.items()))
    row(
        "`build_index`",
        *(
            python(f"build_index({str(task[0])!r}, {str(home / 'other')!r}, 'de', space={str(space)!r})")
            for home, task in tasks.items()
        ),
    )

    def search(home: Path, model: str) -> Measured:
        flags = "--topics", tasks[home][1], "--topic-language", "en", "--model", model, "--output", home / model
        translator = ("--translator", TRANSLATOR) if model == "mt-ir" else ()
        return measure(command("search", "--index", home / "index", *flags, *translator))

    row("The first `search`, which computes hubness", *(search(home, "hybrid") for home in tasks))
    news = list(islice(read_collection(testbed.data / "packages/docs.de.jsonl.gz"), 2000))
    for home, count in zip(tasks, (1, 1000), strict=True):
        write_collection(home / "a.jsonl", news[:count])
        write_collection(home / "b.jsonl", news[count : 2 * count])
    row(
        "`update`, adding 1%",
        *(measure(command("update", "--index", home / "index", "--input", home / "a.jsonl")) for home in tasks),
    )
    row(
        "`update_index`",
        *(python(f"update_index({str(home / 'index')!r}, {str(home / 'b.jsonl')!r})") for home in tasks),
    )
    search(scratch / "small", "mt-ir")  # which may download the translator
    for model in MODELS:
        row(f"`search --model {model}`", *(search(home, model) for home in tasks))
    for flags in ((), ("--json", "--filter", "language=de", "--offset", 10), ("--gloss",), ("--rerank",)):
        queries = [command("search", "--index", home / "index", "--query", QUERY, *flags) for home in tasks]
        row(f"`{' '.join(['search --query', *map(str, flags)])}`", *map(measure, queries))
    row("`verify`", *(measure(command("verify", "--index", home / "index")) for home in tasks))
    row("Opening a `Searcher`", *(python(f"Searcher({str(home / 'index')!r}, 'en')") for home in tasks))
    row(
        "`eval`",
        *(measure(command("eval", "--qrels", task[2], "--run", home / "hybrid")) for home, task in tasks.items()),
    )
    row("`serve`, to the first response", *(first_response(home / "index") for home in tasks))
    for home, task in tasks.items():
        files = "".join(
            f"{key} = {json.dumps(str(path))}\n"
            for key, path in zip(("collection", "topics", "qrels"), task, strict=True)
        )
        models = '[[model]]\nmodel = "lm-un"\n[[model]]\nmodel = "agg-idf"\n'
        (home / "grid.toml").write_text(
            f'[[pair]]\nsource = "en"\ntarget = "de"\n{files}[[space]]\nuse = {json.dumps(str(space))}\n{models}'
        )
    for name in ("`experiment`, two models", "The same again"):
        row(name, *(measure(command("experiment", home / "grid.toml")) for home in tasks))
    shutil.rmtree(scratch)


def open_searchers(testbed: Testbed) -> None:
    """One query for 10 hits: 200 topics that the searcher has not seen, and whose words' vectors are cached."""
    print_row("Interface", "Median, ms", "95th percentile, ms", header=True)
    for collection, space in ((SENTENCES, "proc"), (SENTENCES, "default"), ("help-de", "default")):
        index, queries = testbed.index(collection, space), list(testbed.topics(collection).values())[:200]
        with Searcher(index, "en") as searcher:
            searcher.batch_search(queries, list(map(str, range(len(queries)))), k=1)
        with Searcher(index, "en") as searcher:
            print_row(f"`Searcher.search`, `{collection}`, {space} space", *latencies(searcher.search, queries))
    with Searcher(index, "en") as searcher:
        new = [f"{query} {new_word()}" for query in queries]
        print_row("The last, with a word never seen in each", *latencies(searcher.search, new))
    with server("--index", index) as (port, _):

        def request(query: str, **more: str) -> None:
            with urlopen(f"http://127.0.0.1:{port}/api/search?{urlencode({'q': query, **more})}") as answer:
                answer.read()

        print_row("The API on `help-de`, with snippets", *latencies(request, queries))
        print_row("The same again with glosses", *latencies(partial(request, gloss="true"), queries))
