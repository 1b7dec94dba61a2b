"""Run one of Pyserini's own commands on the Java that pip installed."""

import argparse
import os
import runpy
import sys
from collections.abc import Sequence

from clesearch.lucene import jvm
from clesearch.support.pytorch import MissingTorch


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="clesearch lucene", description=__doc__)
    parser.add_argument("module", help="such as pyserini.search.lucene or pyserini.eval.trec_eval")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="passed on as they are")
    arguments = parser.parse_args(argv)
    if not arguments.module.startswith("pyserini."):
        parser.error(f"{arguments.module!r} is not a module of Pyserini")
    jvm.start()
    os.environ.setdefault("OPENAI_API_KEY", "unused")  # up to 2.0, Pyserini makes a client at import
    sys.argv = [arguments.module, *arguments.arguments]
    try:
        runpy.run_module(arguments.module, run_name="__main__", alter_sys=True)
    except ModuleNotFoundError as error:
        if error.name != "torch":
            raise
        parser.exit(2, f"error: {MissingTorch(arguments.module)}\n")


if __name__ == "__main__":
    main()
