"""MAP of `hybrid` beside its baselines, and what each of its parts adds, as Markdown tables."""

import argparse
import zlib
from collections.abc import Callable
from functools import cache
from itertools import chain, zip_longest
from random import Random
from statistics import fmean

from testbed import COLLECTIONS, Testbed, add_folders, print_row

from clesearch import Hit, Searcher, read_dictionary, update_index
from clesearch.eval.measures import evaluate
from clesearch.formats.collection import read_collection
from clesearch.formats.qrels import Qrels, read_qrels
from clesearch.formats.topics import read_topics
from clesearch.search.models import COMPONENTS

ROWS = [
    *((collection, "auto") for collection in ("europarl-100k-de", "wikiqa", "packages-de")),
    *((collection, "default") for collection in ("europarl-de", "europarl-it", "europarl-fi", "wikiqa")),
    *((collection, "default") for collection in ("packages-de", "packages-it", "packages-ru")),
]
PARTS_ROWS = [("wikiqa", "auto"), ("europarl-de", "default"), ("packages-ru", "default")]
OTHER_PAIRS = [("europarl-it", "de"), ("europarl-de", "fi"), ("europarl-fi", "it"), ("wikiqa", "ru")]
PAPERS_MODELS = ("lm-un", "tbt-qt", "agg-add", "agg-idf", "ensemble")


def results(testbed: Testbed) -> None:
    @cache
    def bm25(collection: str, space: str, machine: bool) -> float:
        topics = testbed.machine_topics(collection) if machine else None
        index, language = testbed.index(collection, space), COLLECTIONS[collection].language
        return fmean(testbed.average_precisions(collection, index, language, topics, model="lm-un", similarity="bm25"))

    columns = "Papers' best", "MT + BM25", "Human + BM25", "psq", "hybrid", "Tuning half", "Other half"
    print_row("Collection", "Space", *columns, header=True)
    for collection, space in ROWS:
        index = testbed.index(collection, space)
        best = max(fmean(testbed.average_precisions(collection, index, model=model)) for model in PAPERS_MODELS)
        machine = bm25(collection, space, True) if COLLECTIONS[collection].language == "de" else ""
        human = "" if collection.startswith("europarl") else bm25(collection, space, False)
        psq, hybrid = (testbed.average_precisions(collection, index, model=model) for model in ("psq", "hybrid"))
        halves = fmean(hybrid[::2]), fmean(hybrid[1::2])
        print_row(collection, space, best, machine, human, fmean(psq), f"**{fmean(hybrid):.3f}**", *halves)


def languages(testbed: Testbed) -> None:
    print_row("Collection", "Topics", "Untranslated + BM25", "hybrid", header=True)
    own = [(name, COLLECTIONS[name].language) for name in ("wikiqa", "packages-de", "packages-it", "packages-ru")]
    for collection, language in OTHER_PAIRS + own:
        index = testbed.index(collection, "default")
        models = {"model": "lm-un", "similarity": "bm25"}, {}
        print_row(
            collection, language, *(fmean(testbed.average_precisions(collection, index, language, **m)) for m in models)
        )


def parts(testbed: Testbed) -> None:
    print_row("hybrid", *(f"{collection}, {space}" for collection, space in PARTS_ROWS), header=True)
    indexes = [(collection, testbed.index(collection, space)) for collection, space in PARTS_ROWS]

    def row(label: str, settings_for: Callable[[str], dict[str, object] | None]) -> None:
        cells = [(name, index, settings_for(COLLECTIONS[name].language)) for name, index in indexes]
        print_row(
            label,
            *("" if s is None else fmean(testbed.average_precisions(name, index, **s)) for name, index, s in cells),
        )

    row("As it is", lambda _: {})
    for part in COMPONENTS:
        row(f"`--without {part}`", lambda _, part=part: {"without": [part]})
    row("`--lambda 1`: no dense side", lambda _: {"lambda_": 1})
    glossary = "dictionaries/en-{}.train-5k.tsv"
    row("`--glossary` of 5,000 pairs", lambda code: {"glossary": read_dictionary(testbed.data / glossary.format(code))})
    row("Both spaces", lambda code: {"space": ["default", testbed.space("auto")]} if code == "de" else None)


def rerank(testbed: Testbed) -> None:
    print_row("Collection", "Space", "hybrid", "`--rerank`", header=True)
    for collection, space in ROWS:
        index = testbed.index(collection, space)
        print_row(
            collection,
            space,
            *(fmean(testbed.average_precisions(collection, index, rerank=on)) for on in (False, True)),
        )


def merging(testbed: Testbed) -> None:
    """Each package is kept in one language. A hash picks which, so that the collections differ in size."""
    codes = ("de", "it", "ru")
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
    print_row("`--index` three times", mean_precision(search(indexes)))


def updates(testbed: Testbed) -> None:
    """An index of a changed collection is brought to the real one: by 8%, short of recomputing its vectors."""
    print_row("Collection", "Space", "Fresh build", "After updates", header=True)
    for collection, space in (("wikiqa", "auto"), ("packages-de", "default")):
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


TABLES = {table.__name__: table for table in (results, languages, parts, rerank, merging, updates)}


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
