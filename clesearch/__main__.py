"""`clesearch COMMAND`, the same as `python -m clesearch.COMMAND`."""

import argparse
import sys
from importlib import import_module

COMMANDS = {
    "align": "put word vectors of different languages into one space",
    "space": "fetch, train or export word vectors, and look up translations",
    "index": "index a collection",
    "update": "add, replace and delete documents",
    "verify": "check every byte of an index or a space, and mend what can be built again",
    "search": "search an index",
    "serve": "search from a browser, or over HTTP",
    "eval": "score runs against judgments",
    "europarl": "make a sentence retrieval task from Europarl or other line-aligned files",
    "experiment": "run a grid of language pairs, spaces and models",
    "lucene": "run one of Pyserini's own commands on the bundled Java",
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="clesearch", description="Cross-lingual search on Lucene and faiss.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    command = parser.parse_args(sys.argv[1:2]).command
    import_module(f"clesearch.{command}.__main__").main(sys.argv[2:])


if __name__ == "__main__":
    main()
