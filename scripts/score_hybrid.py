"""What each part of `hybrid` adds, and how it does on long documents, several languages and after updates."""

import argparse
import zlib
from itertools import chain, zip_longest
from random import Random
from statistics import fmean

from score_targets import ROWS, topics_of
from testbed import COLLECTIONS, LONG_WORDS, Testbed, add_folders, print_row

from clesearch import Hit, Searcher, update_index
from clesearch.eval.measures import evaluate
from clesearch.formats.collection import read_collection
from clesearch.formats.qrels import Qrels, read_qrels
from clesearch.formats.topics import read_topics
from clesearch.search.models import COMPONENTS
from clesearch.space import MINILM

PARTS_ROWS = ("help-en-de", "help-de-en", "reports-fr-en", "wikiqa-en-de")
RERANKED_ROWS = {"europarl-en-de": 150, "wikiqa-en-de": 60}
"""With how many topics: the whole encoder is slow."""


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
    print_row("Row", "Topics", "hybrid", "`--rerank`", "`--rerank` with MiniLM", header=True)
    for name, most in RERANKED_ROWS.items():
        print_row(name, most, *(held_out(testbed, name, most, rerank=model) for model in (None, True, MINILM)))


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


def merging(testbed: Testbed) -> None:
    """Each package is kept in one language. A hash picks which, so that the collections differ in size."""
    codes = ("de", "ru")
    texts = {code: dict(read_collection(testbed.data / COLLECTIONS[f"packages-{code}"].documents)) for code in codes}
    homes = {docid: [code for code in codes if docid in texts[code]] for code in codes for docid in texts[code]}
    home = {docid: listed[zlib.crc32(docid.encode()) % len(listed)] for docid, listed in homes.items()}
    indexes = [
        testbed.index_of(f"mixed-{code}", {d: text for d, text in texts[code].items() if home[d] == code}, code)
        for code in codes
    ]
    topics: dict[str, str] = {}
    qrels: Qrels = {}
    for code in codes:
        judged = read_qrels(testbed.data / COLLECTIONS[f"packages-{code}"].qrels)
        for topic, text in read_topics(testbed.topics_file(f"packages-{code}")).items():
            topics[f"{code}-{topic}"], qrels[f"{code}-{topic}"] = text, judged[topic]

    def search(index: object) -> dict[str, list[Hit]]:
        with Searcher(index, "en") as searcher:
            return searcher.batch_search(list(topics.values()), list(topics), k=1000)

    def mean_precision(hits: dict[str, list[Hit]]) -> float:
        return evaluate(qrels, {topic: dict(found[:1000]) for topic, found in hits.items()}, ["map"])["map"].overall

    apart = list(map(search, indexes))
    in_turn = {t: filter(None, chain(*zip_longest(*(hits[t] for hits in apart)))) for t in topics}
    print_row("Merging", "MAP", header=True)
    print_row("Round robin", mean_precision({t: [Hit(h.docid, -n) for n, h in enumerate(in_turn[t])] for t in topics}))
    raw = {topic: sorted(chain(*(hits[topic] for hits in apart)), key=lambda hit: -hit.score) for topic in topics}
    print_row("By each index's own scores", mean_precision(raw))
    print_row("`--index` twice", mean_precision(search(indexes)))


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


TABLES = {table.__name__: table for table in (parts, rerank, positions, merging, updates)}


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
