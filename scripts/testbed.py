"""The public collections that the measuring scripts use, and their indexes and spaces, built once in a work folder."""

import argparse
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from string import ascii_lowercase
from typing import NamedTuple

import orjson

from clesearch import Searcher, build_index
from clesearch.eval.measures import evaluate
from clesearch.formats.collection import read_collection
from clesearch.formats.lines import open_bytes, write_bytes
from clesearch.formats.qrels import Qrels, read_qrels
from clesearch.formats.topics import read_topics
from clesearch.text.languages import LANGUAGES

ROOT = Path(__file__).resolve().parent.parent
TRANSLATOR = "google-t5/t5-small"
LONG_WORDS = 12_000


@dataclass(frozen=True)
class Collection:
    language: str
    documents: str
    topics: str
    """With `{}` for the topics' language."""
    qrels: str
    shared_topics_only: bool = False
    """Whether a topic counts only if it also exists in the documents' language."""
    indexed_as: str | None = None
    """Another collection with the same documents."""
    joined: bool = False
    """Whether the documents are shuffled and joined into ones of `LONG_WORDS`."""


COLLECTIONS = {
    "europarl-100k-de": Collection(
        "de", "europarl/docs-100k.de.jsonl.gz", "europarl/topics.{}.tsv", "europarl/qrels.txt"
    ),
    "wikiqa": Collection("de", "wikiqa/docs.de.jsonl.gz", "wikiqa/topics.{}.tsv", "wikiqa/qrels.txt"),
    "wikiqa-long": Collection("de", "wikiqa/docs.de.jsonl.gz", "wikiqa/topics.{}.tsv", "wikiqa/qrels.txt", joined=True),
    **{
        f"europarl-{code}": Collection(
            code, f"europarl/docs.{code}.jsonl.gz", "europarl/topics.{}.tsv", "europarl/qrels.txt"
        )
        for code in ("de", "it", "fi", "nl", "en")
    },
    **{
        f"packages-{code}": Collection(
            code,
            f"packages/docs.{code}.jsonl.gz",
            f"packages/topics.en-{code}.{{}}.tsv",
            f"packages/qrels.en-{code}.txt",
        )
        for code in ("de", "it", "ru")
    },
    **{
        f"help-{code}": Collection(
            code, f"help/docs.{code}.jsonl.gz", "help/topics.{}.tsv", "help/qrels.txt", shared_topics_only=True
        )
        for code in ("en", "de", "fr", "ru", "tr", "ja", "ko", "zh")
    },
    **{
        f"headwords-{code}": Collection(
            code,
            f"help/docs.{code}.jsonl.gz",
            "help/headwords/topics.{}.tsv",
            "help/headwords/qrels.txt",
            shared_topics_only=True,
            indexed_as=f"help-{code}",
        )
        for code in ("de", "fr", "zh")
    },
    **{
        name: Collection("en", f"{name}/docs.en.jsonl.gz", f"{name}/topics.{{}}.tsv", f"{name}/qrels.txt")
        for name in ("subjects", "reports", "afriqa")
    },
}


def add_folders(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", type=Path, required=True, help="the folder of test data (see docs/results.md)")
    parser.add_argument("--work", type=Path, default=ROOT / "indexes" / "testbed", help="keeps indexes between runs")


def command(name: str, *arguments: object) -> list[str]:
    return [sys.executable, "-m", f"clesearch.{name}", *map(str, arguments)]


class Measured(NamedTuple):
    seconds: float
    gigabytes: float
    output: str


# A child's peak memory starts at its parent's, so a small process stands between.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n{time.perf_counter() - start} {usage.ru_maxrss / 1e6}", end="")
sys.exit(bool(status))
"""


def measure(arguments: list[str]) -> Measured:
    """Wall time and peak memory of a command, which must succeed."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    done = subprocess.run([sys.executable, "-S", "-c", _LAUNCHER, *arguments], **streams)
    if done.returncode:
        raise SystemExit(f"{' '.join(arguments)} failed:\n{done.stdout[-2000:]}")
    output, _, figures = done.stdout.rpartition("\n")
    return Measured(*map(float, figures.split()), output)


def measure_call(imports: str, call: str) -> Measured:
    """In a new process. The time is the call's own, after the imports; the memory is the process's."""
    code = f"import time; {imports}\nstart = time.perf_counter()\n{call}\nprint(time.perf_counter() - start)"
    measured = measure([sys.executable, "-c", code])
    return measured._replace(seconds=float(measured.output.split()[-1]))


@contextmanager
def server(*flags: object) -> Iterator[tuple[int, int]]:
    """Yields the port and the process id."""
    with subprocess.Popen(command("serve", *flags, "--port", 0), stderr=subprocess.PIPE, encoding="utf-8") as process:
        assert process.stderr
        try:
            for line in process.stderr:
                if ready := re.search(r"ready at http://\S+:(\d+)/", line):
                    break
                sys.stderr.write(line)
            else:
                sys.exit("error: the server did not start")
            # A full pipe would stop the server.
            threading.Thread(target=sys.stderr.writelines, args=[process.stderr], daemon=True).start()
            yield int(ready[1]), process.pid
        finally:
            process.terminate()
            process.wait()


@dataclass(frozen=True)
class Testbed:
    data: Path
    work: Path
    repeats: int = 1
    methods: Sequence[str] = ()
    """Of alignment, to time."""
    vecmap: Path | None = None
    fasttext: Path | None = None
    """Checkouts of the authors' programs."""
    release: Path | None = None
    """A checkout of the last release."""
    cluster: str | None = None

    def vectors(self, language: str) -> Path:
        """Uncompressed, as other programs need them."""
        path = self.work / f"{language}.vec"
        if not path.exists():
            with open_bytes(self.data / f"vectors/{language}.vec.gz") as packed, write_bytes(path) as plain:
                shutil.copyfileobj(packed, plain)
        return path

    def vector_flags(self) -> list[object]:
        return [
            *("--source-vectors", self.vectors("en"), "--source-language", "en"),
            *("--target-vectors", self.vectors("de"), "--target-language", "de"),
        ]

    def space(self, name: str) -> Path | str:
        """`default`, `minilm`, or an alignment method that is given the 5K dictionary."""
        if name in ("default", "minilm"):
            return name
        folder = self.work / f"space-{name}"
        if not folder.exists():
            dictionary = self.data / "dictionaries/en-de.train-5k.tsv"
            flags = ["--method", name, *self.vector_flags(), "--dictionary", dictionary, "--output", folder]
            subprocess.run(command("align", *flags), check=True)
        return folder

    def index(self, collection: str, space: str, stemmer: str = "default") -> Path:
        source = COLLECTIONS[collection]
        folder = self.work / f"{source.indexed_as or collection}.{space}.{stemmer}"
        if not folder.exists():
            documents = self.data / source.documents
            if source.joined:
                texts = {name: "\n".join(parts.values()) for name, parts in self.joined(collection).items()}
                documents = write_collection(self.work / f"{collection}.jsonl", texts.items())
            build_index(documents, folder, source.language, space=self.space(space), stemmer=stemmer)
        return folder

    def joined(self, collection: str) -> dict[str, dict[str, str]]:
        """For each long document, its passages by id."""
        records = list(read_collection(self.data / COLLECTIONS[collection].documents))
        Random(0).shuffle(records)
        documents: dict[str, dict[str, str]] = {}
        words = LONG_WORDS + 1
        for docid, text in records:
            if words > LONG_WORDS:
                passages = documents[f"L{len(documents) + 1}"] = {}
                words = 0
            passages[docid] = text
            words += len(text.split())
        return documents

    def qrels(self, collection: str) -> Qrels:
        judged = read_qrels(self.data / COLLECTIONS[collection].qrels)
        if not COLLECTIONS[collection].joined:
            return judged
        home = {docid: name for name, passages in self.joined(collection).items() for docid in passages}
        return {topic: {home[docid]: grade for docid, grade in grades.items()} for topic, grades in judged.items()}

    def relevant(self, collection: str) -> dict[str, set[str]]:
        judged = self.qrels(collection)
        return {topic: {docid for docid, grade in grades.items() if grade > 0} for topic, grades in judged.items()}

    def index_of(
        self, name: str, texts: dict[str, str], language: str, space: str = "default", again: bool = False
    ) -> Path:
        folder = self.work / name
        if again or not folder.exists():
            collection = write_collection(self.work / f"{name}.jsonl", texts.items())
            build_index(collection, folder, language, space=self.space(space), overwrite=True)
        return folder

    def topics_file(self, collection: str, language: str = "en") -> Path:
        return self.data / COLLECTIONS[collection].topics.format(language)

    def topics(self, collection: str, language: str = "en") -> dict[str, str]:
        source, topics = COLLECTIONS[collection], read_topics(self.topics_file(collection, language))
        if not source.shared_topics_only:
            return topics
        shared = read_topics(self.topics_file(collection, source.language))
        return {topic: text for topic, text in topics.items() if topic in shared}

    def machine_topics(self, collection: str) -> Path:
        """The English topics in German, translated once by the model that `mt-ir` is measured with."""
        source = self.topics_file(collection)
        path = self.work / f"{source.parent.name}.t5-small.de.tsv"
        if not path.exists():
            from clesearch.search.papers.machine_translation import MachineTranslation

            topics = read_topics(source)
            texts = MachineTranslation(LANGUAGES["en"], LANGUAGES["de"], TRANSLATOR)(list(topics.values()))
            path.write_text("".join(f"{topic}\t{text}\n" for topic, text in zip(topics, texts, strict=True)), "utf-8")
        return path

    def average_precisions(
        self, collection: str, index: Path, language: str = "en", topics_file: Path | None = None, **settings: object
    ) -> list[float]:
        """At 1,000 hits, in the order of the topics file."""
        topics = read_topics(topics_file) if topics_file else self.topics(collection, language)
        return self.average_precisions_of(topics, collection, index, language, **settings)

    def average_precisions_of(
        self, topics: dict[str, str], collection: str, index: Path, language: str, **settings: object
    ) -> list[float]:
        with Searcher(index, language, **settings) as searcher:
            hits = searcher.batch_search(list(topics.values()), list(topics), k=1000)
        judged = self.qrels(collection)
        qrels = {topic: judged[topic] for topic in topics}
        by_topic = evaluate(qrels, {topic: dict(found) for topic, found in hits.items()}, ["map"])["map"].by_topic
        return [by_topic[topic] for topic in topics]


def new_word() -> str:
    """One that no cache has. Its letters make it a candidate for correction, as a rare word is."""
    return "".join(Random().choices(ascii_lowercase, k=9))


def write_collection(path: Path, documents: Iterable[tuple[str, str]]) -> Path:
    with write_bytes(path) as stream:
        stream.writelines(orjson.dumps({"id": docid, "contents": text}) + b"\n" for docid, text in documents)
    return path


def print_row(*cells: object, header: bool = False) -> None:
    """One row of a Markdown table."""
    print(
        "| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )
    if header:
        print("|" + "---|" * len(cells))
