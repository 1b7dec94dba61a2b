"""MAP of the papers' models on the public collections, with English topics, as a Markdown table."""

import argparse
from statistics import fmean

from testbed import COLLECTIONS, Testbed, add_folders, print_row

ROWS = [
    *((collection, "proc") for collection in ("europarl-de", "europarl-100k-de", "wikiqa", "packages-de")),
    *((collection, "minilm") for collection in ("europarl-de", "europarl-it", "europarl-fi", "wikiqa")),
    *((collection, "minilm") for collection in ("packages-de", "packages-it", "packages-ru")),
]
COLUMNS: dict[str, dict[str, object]] = {
    **{model: {"model": model} for model in ("lm-un", "tbt-qt", "agg-add", "agg-idf", "ensemble")},
    "ensemble, `--depth all`": {"model": "ensemble", "depth": "all"},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_folders(parser)
    arguments = parser.parse_args()
    testbed = Testbed(arguments.data, arguments.work)
    print_row("Collection", "Space", *COLUMNS, "mt-ir", header=True)
    machine: dict[str, float] = {}
    for collection, space in ROWS:
        index = testbed.index(collection, space, stemmer="none")
        cells = [fmean(testbed.average_precisions(collection, index, **settings)) for settings in COLUMNS.values()]
        if COLLECTIONS[collection].language == "de" and collection not in machine:
            stemmed = testbed.index(collection, space)
            scores = testbed.average_precisions(
                collection, stemmed, "de", testbed.machine_topics(collection), model="mt-ir"
            )
            machine[collection] = fmean(scores)
        print_row(collection, space, *cells, machine.get(collection, ""))


if __name__ == "__main__":
    main()
