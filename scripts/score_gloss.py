"""Score glosses into English against Europarl's human translations, and time those of ten hits."""

import argparse
import re
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from testbed import Testbed, add_folders, write_collection

from clesearch import Searcher, build_index
from clesearch.formats.topics import read_topics
from clesearch.search.answer import answer
from clesearch.space.sources import open_space
from clesearch.support.arrays import unit
from clesearch.text.languages import find_language

LANGUAGES = ("de", "it", "fi")
TIMED_QUERIES = 20
PLAIN_CANDIDATES = 20_000
_WORD = re.compile(r"[^\W\d_]+")


def beginnings(text: str) -> Counter[str]:
    """The first five letters of each word with four or more."""
    return Counter(word[:5] for word in _WORD.findall(text.lower()) if len(word) >= 4)


def f1(glosses: Sequence[str], translations: Sequence[str]) -> float:
    """Over all sentences together."""
    shared = total = 0
    for found, wanted in zip(map(beginnings, glosses), map(beginnings, translations), strict=True):
        shared += (found & wanted).total()
        total += found.total() + wanted.total()
    return 2 * shared / total


def sentence_pairs(data: Path, language: str, half: str) -> tuple[list[str], list[str]]:
    """The topics in that language and in English. Settings were chosen on the first half."""
    foreign, english = (read_topics(data / f"europarl/topics.{code}.tsv") for code in (language, "en"))
    ids = list(english)
    ids = ids[: len(ids) // 2] if half == "first" else ids[len(ids) // 2 :]
    return [foreign[topic] for topic in ids], [english[topic] for topic in ids]


def glosses_of(sentences: Sequence[str], language: str) -> list[str]:
    """They rest on the space and not on the documents, so an index of one sentence serves."""
    with tempfile.TemporaryDirectory() as home:
        collection = write_collection(Path(home, "docs.jsonl"), [("only", sentences[0])])
        build_index(collection, Path(home, "index"), language)
        with Searcher(Path(home, "index"), "en") as searcher:
            return [gloss.text for gloss in searcher.batch_gloss(sentences, [language] * len(sentences))]


def plain_glosses_of(sentences: Sequence[str], language: str) -> list[str]:
    """Each word replaced by the English one with the highest cosine."""
    space = open_space(None)
    english = space.vocabulary(find_language("en"), PLAIN_CANDIDATES)
    words = list({word: None for sentence in sentences for word in _WORD.findall(sentence)})
    rows = (space.embed(find_language(language), words) @ unit(english.matrix).T).argmax(axis=1)
    nearest = {word: english.words[row] for word, row in zip(words, rows, strict=True)}
    return [" ".join(nearest[word] for word in _WORD.findall(sentence)) for sentence in sentences]


def print_times(index: Path, queries: Sequence[str]) -> None:
    with Searcher(index, "en") as searcher:
        pages = [snippets_of(searcher, query) for query in queries]
        for page in pages:  # puts their words' vectors in the cache on disk
            searcher.batch_gloss(page, ["de"] * len(page))
    with Searcher(index, "en") as searcher:
        print(f"a searcher's first gloss: {milliseconds(searcher, ['Wort']):.0f} ms")
        for name in ("vectors", "meanings"):
            times = [milliseconds(searcher, page) for page in pages]
            print(f"ten hits, {name} cached: median {statistics.median(times):.0f} ms, at most {max(times):.0f} ms")


def snippets_of(searcher: Searcher, query: str) -> list[str]:
    hits = answer(searcher, query, 10)["hits"]
    return ["".join(segment["text"] for segment in hit["snippet"]["segments"]) for hit in hits]


def milliseconds(searcher: Searcher, texts: Sequence[str]) -> float:
    start = time.perf_counter()
    searcher.batch_gloss(texts, ["de"] * len(texts))
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_folders(parser)
    parser.add_argument("--half", choices=("first", "second"), default="second", help="of the 1,000 topics")
    arguments = parser.parse_args()
    print("from\tF1\tnearest word alone")
    for language in LANGUAGES:
        sentences, translations = sentence_pairs(arguments.data, language, arguments.half)
        ours, plain = (f1(make(sentences, language), translations) for make in (glosses_of, plain_glosses_of))
        print(f"{language}\t{ours:.3f}\t{plain:.3f}", flush=True)
    queries = sentence_pairs(arguments.data, "de", arguments.half)[1][:TIMED_QUERIES]
    print_times(Testbed(arguments.data, arguments.work).index("europarl-de", "default"), queries)


if __name__ == "__main__":
    main()
