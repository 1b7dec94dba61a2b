"""What each part of `hybrid` adds, and how it does on long documents, several languages and after updates."""

import argparse
import zlib
from pathlib import Path
from random import Random
from statistics import fmean

from score_targets import ROWS, topics_of
from testbed import COLLECTIONS, LONG_WORDS, Testbed, add_folders, print_row

from clesearch import build_index, update_index
from clesearch.formats.collection import read_collection
from clesearch.formats.qrels import read_qrels
from clesearch.search.models import COMPONENTS
from clesearch.space import DEFAULT_ENCODER

PARTS_ROWS = ("help-en-de", "help-de-en", "reports-fr-en", "wikiqa-en-de")
RERANKED_ROWS = {"europarl-en-de": 150, "wikiqa-en-de": 60}
"""With how many topics: the whole encoder is slow."""
MIXED_LANGUAGES = ("en", "de", "fr", "ru", "zh")
MIXED_TOPICS = 200


def held_out(testbed: Testbed, name: str, most: int | None = None, **settings: object) -> float:
    [row] = [row for row in ROWS if row.name == name]
    topics, index = dict(list(topics_of(testbed, row, 1).items())[:most]), testbed.index(row.collection, row.space)
    return fmean(testbed.average_precisions_of(topics, row.collection, index, row.query_language, **settings))


def parts(testbed: Testbed) -> None:
    print_row("hybrid", *PARTS_ROWS, header=True)
    changes = {f"`--without {part}`": {"without": [part]} for part in COMPONENTS}
    for label, settings in {"As it is": {}, **changes, "`--lambda 1`: no dense side": {"lambda_": 1}}.items():
        print_row(label, *(held_out(testbed, name, **settings) for name in PARTS_ROWS))


def rerank(testbed: Testbed) -> None:
    print_row("Row", "Topics", "hybrid", "`--rerank`", "`--rerank` with LaBSE", header=True)
    for name, most in RERANKED_ROWS.items():
        print_row(name, most, *(held_out(testbed, name, most, rerank=model) for model in (None, True, DEFAULT_ENCODER)))


def positions(testbed: Testbed) -> None:
    """Each of `wikiqa`'s answers stands in a long document of its own, among passages that answer nothing."""
    texts, relevant = dict(read_collection(testbed.data / COLLECTIONS["wikiqa"].documents)), testbed.relevant("wikiqa")
    answers = sorted(set().union(*relevant.values()))
    others = [text for docid, text in texts.items() if docid not in answers]
    count = round(LONG_WORDS / fmean(len(text.split()) for text in others))
    [row] = [row for row in ROWS if row.family == "wikiqa"]
    print_row("The answer stands", "MRR", header=True)
    for name, place in {"first": 0, "in the middle": count // 2, "last": count}.items():
        rng, documents = Random(0), {}
        for docid in answers:
            passages = rng.sample(others, count)
            documents[docid] = " ".join([*passages[:place], texts[docid], *passages[place:]])
        index = testbed.index_of(f"answer-{place}", documents, "de")
        print_row(name, fmean(testbed.average_precisions_of(topics_of(testbed, row, 1), "wikiqa", index, "en")))


def mixed_indexes(testbed: Testbed) -> dict[str, Path]:
    """Each page of `help` is kept in one language, which a hash picks."""
    documents = []
    for number, code in enumerate(MIXED_LANGUAGES):
        for docid, text in read_collection(testbed.data / COLLECTIONS[f"help-{code}"].documents):
            if zlib.crc32(docid.encode()) % len(MIXED_LANGUAGES) == number:
                documents.append({"id": docid, "text": text, "language": code})
    bare = [{"id": document["id"], "text": document["text"]} for document in documents]
    indexes = {}
    for name, records in {"detected": bare, "given": documents}.items():
        indexes[name] = testbed.work / f"help-mixed.{name}"
        if not indexes[name].exists():
            build_index(records, indexes[name])
    return indexes


def mixed(testbed: Testbed) -> None:
    [row] = [row for row in ROWS if row.name == "help-en-de"]
    topics = dict(list(topics_of(testbed, row, 1).items())[:MIXED_TOPICS])

    def score(index: Path) -> float:
        return fmean(testbed.average_precisions_of(topics, row.collection, index, "en"))

    print_row("Index of `help`", "MAP", header=True)
    for name, index in mixed_indexes(testbed).items():
        print_row(f"Mixed, languages {name}", score(index))
    apart = [score(testbed.index(f"help-{code}", "default")) for code in MIXED_LANGUAGES]
    print_row("One language, mean", fmean(apart))


def updates(testbed: Testbed) -> None:
    """An index of a changed collection is brought to the real one: by 8%, short of recomputing its vectors."""
    print_row("Collection", "Space", "Fresh build", "After updates", header=True)
    for collection, space in (("wikiqa", "proc"), ("packages-de", "default")):
        texts = dict(read_collection(testbed.data / COLLECTIONS[collection].documents))
        judged = {
            docid for grades in read_qrels(testbed.data / COLLECTIONS[collection].qrels).values() for docid in grades
        }
        rng, share = Random(0), len(texts) // 50
        late = rng.sample(sorted(judged & texts.keys()), min(share, len(judged) // 2))  # answers, so that it matters
        late += rng.sample(sorted(texts.keys() - judged), 3 * share - len(late))
        added, replaced, fillers = late[: 2 * share], late[2 * share :], rng.choices(list(texts.values()), k=share)
        deleted = {f"extra-{number}": text for number, text in enumerate(fillers[: share // 2])}
        start = texts | dict(zip(replaced, fillers, strict=True)) | deleted
        for docid in added:
            del start[docid]
        index = testbed.index_of(f"updated-{collection}", start, COLLECTIONS[collection].language, space, again=True)
        for part in (added[:share], added[share:], replaced):
            update_index(index, {docid: texts[docid] for docid in part})
        update_index(index, delete=deleted)
        both = testbed.index(collection, space), index
        print_row(collection, space, *(f"{fmean(testbed.average_precisions(collection, one)):.4f}" for one in both))


TABLES = {table.__name__: table for table in (parts, rerank, positions, mixed, updates)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_folders(parser)
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES))
    arguments = parser.parse_args()
    for name in arguments.only:
        TABLES[name](Testbed(arguments.data, arguments.work))
        print()


if __name__ == "__main__":
    main()
