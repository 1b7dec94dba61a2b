"""MAP of the default space on every collection and language pair, between no translation and a human one.

"None" is BM25 on the untranslated topics, and "Human" is BM25 on the translators' own.
"""

import argparse
import zlib
from statistics import fmean
from typing import NamedTuple

from testbed import COLLECTIONS, Testbed, add_folders, print_row

BM25 = {"model": "lm-un", "similarity": "bm25"}


class Row(NamedTuple):
    name: str
    collection: str
    """A key of `COLLECTIONS`."""
    query_language: str
    family: str
    """Rows of one family share their documents or topics, so they are not independent evidence."""
    has_human: bool = True
    space: str = "default"

    @property
    def document_language(self) -> str:
        return COLLECTIONS[self.collection].language


ROWS = [
    *(Row(f"help-en-{code}", f"help-{code}", "en", "help") for code in ("de", "fr", "ru", "tr", "ko", "ja", "zh")),
    *(Row(f"help-{code}-en", "help-en", code, "help") for code in ("de", "zh")),
    *(Row(f"headwords-en-{code}", f"headwords-{code}", "en", "help") for code in ("de", "zh")),
    Row("subjects-de-en", "subjects", "de", "subjects", has_human=False),
    Row("reports-fr-en", "reports", "fr", "reports"),
    *(Row(f"afriqa-{code}-en", "afriqa", code, "afriqa") for code in ("sw", "ha", "yo")),
    Row("wikiqa-en-de", "wikiqa", "en", "wikiqa"),
    *(Row(f"packages-en-{code}", f"packages-{code}", "en", "packages") for code in ("de", "ru")),
    # Europarl's topics in the documents' language are the answers themselves.
    *(Row(f"europarl-en-{code}", f"europarl-{code}", "en", "europarl", has_human=False) for code in ("de", "fi")),
]
FITTING_ROWS = [
    *ROWS,
    Row("help-de-de", "help-de", "de", "help"),
    Row("reports-en-en", "reports", "en", "reports"),
    Row("wikiqa-de-de", "wikiqa", "de", "wikiqa"),
    Row("wikiqa-long-en-de", "wikiqa-long", "en", "wikiqa"),
    Row("wikiqa-proc-en-de", "wikiqa", "en", "wikiqa", space="proc"),
    Row("europarl-proc-en-de", "europarl-de", "en", "europarl", has_human=False, space="proc"),
]
"""Also queries in the documents' own language, very long documents, and a weak space."""


def topics_of(testbed: Testbed, row: Row, half: int | None = None) -> dict[str, str]:
    """Half 0 is for tuning, and half 1 is held out."""
    topics = testbed.topics(row.collection, row.query_language)
    return {topic: text for topic, text in topics.items() if half in (None, zlib.crc32(topic.encode()) % 2)}


def print_scores(testbed: Testbed, row: Row, half: int | None) -> None:
    index, topics = testbed.index(row.collection, row.space), topics_of(testbed, row, half)
    held_out = topics_of(testbed, row, 1)

    def score(texts: dict[str, str], language: str, **settings: object) -> list[float | str]:
        """On all these topics, and on those of them that are held out."""
        precisions = testbed.average_precisions_of(texts, row.collection, index, language, **settings)
        unseen = [value for topic, value in zip(texts, precisions, strict=True) if topic in held_out]
        return [fmean(precisions), fmean(unseen) if unseen else ""]

    untranslated = score(topics, row.document_language, **BM25)
    psq, hybrid = (score(topics, row.query_language, model=model) for model in ("psq", "hybrid"))
    human: list[float | str] = ["", ""]
    if row.has_human:
        translated = testbed.topics(row.collection, row.document_language)
        human = score({topic: translated[topic] for topic in topics}, row.document_language, **BM25)
    print_row(row.name, len(topics), untranslated[0], psq[0], hybrid[0], human[0], hybrid[1], human[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_folders(parser)
    names = sorted({name for row in FITTING_ROWS for name in (row.name, row.family)})
    parser.add_argument("--rows", nargs="+", choices=names, metavar="NAME", help=f"only some of {', '.join(names)}")
    parser.add_argument(
        "--half", type=int, choices=(0, 1), help="only the topics for tuning (0), or those held out (1)"
    )
    arguments = parser.parse_args()

    testbed = Testbed(arguments.data, arguments.work)
    print_row("Row", "Topics", "None", "psq", "hybrid", "Human", "hybrid, held out", "Human, held out", header=True)
    for row in FITTING_ROWS:
        if not arguments.rows or row.name in arguments.rows or row.family in arguments.rows:
            print_scores(testbed, row, arguments.half)


if __name__ == "__main__":
    main()
