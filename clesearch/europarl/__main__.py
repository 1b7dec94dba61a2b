"""Make a collection, topics and judgments from line-aligned files: each query's translation is its one answer."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from clesearch.europarl import DOCUMENTS, QUERIES
from clesearch.support.cli import add_encoding, positive_int, run_command
from clesearch.support.errors import InputError


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="clesearch europarl", description=__doc__)
    add = parser.add_argument_group("Europarl v7, as distributed").add_argument
    add("--folder", metavar="DIR", help="holds europarl-v7.de-en.de and the like, directly or in subfolders")
    add("--source-language", metavar="CODE", help="the queries' language, such as de")
    add("--target-language", metavar="CODE", help="the documents' language, such as fi")
    add = parser.add_argument_group("any line-aligned files, plain or compressed").add_argument
    add("--source", metavar="FILE", help="sentences in the queries' language")
    add("--target", metavar="FILE", help="sentences in the documents' language")
    add("--source-pivot", metavar="FILE", help="to join two corpora: the English side of --source")
    add("--target-pivot", metavar="FILE", help="to join two corpora: the English side of --target")
    add = parser.add_argument
    add("--output", required=True, metavar="DIR", help="the folder for docs.jsonl, topics.tsv and qrels.txt")
    add("--queries", type=positive_int, default=QUERIES, metavar="N", help="how many queries (default: %(default)s)")
    add(
        "--documents",
        type=positive_int,
        default=DOCUMENTS,
        metavar="N",
        help="how many documents at most, the answers included (default: %(default)s)",
    )
    add("--seed", type=int, default=0, help="decides the sample and its order (default: %(default)s)")
    add_encoding(parser, "the input files")
    add("--overwrite", action="store_true", help="replace an existing task")
    return parser


def input_files(arguments: argparse.Namespace) -> list[Path]:
    """Source and target, then their pivots if there is a join. A missing file has the path where it is expected."""
    from clesearch.formats.parallel import find_europarl

    europarl = [arguments.folder, arguments.source_language, arguments.target_language]
    sides, pivots = [arguments.source, arguments.target], [arguments.source_pivot, arguments.target_pivot]
    if all(europarl) and not any(sides + pivots):
        return find_europarl(*europarl)
    if not all(sides) or arguments.folder:
        raise InputError("give either --folder, --source-language and --target-language, or --source and --target")
    if any(pivots) and not all(pivots):
        raise InputError("a join needs both --source-pivot and --target-pivot")
    return [Path(path) for path in sides + pivots if path]


def run(arguments: argparse.Namespace) -> None:
    from clesearch.formats.parallel import EUROPARL_URL, build_task

    files = input_files(arguments)
    if arguments.folder and (missing := [str(path) for path in files if not path.exists()]):
        raise InputError(f"missing {', '.join(missing)}; download and unpack the v7 corpora from {EUROPARL_URL}")
    count = build_task(
        files[0],
        files[1],
        arguments.output,
        pivots=(files[2], files[3]) if files[2:] else None,
        queries=arguments.queries,
        documents=arguments.documents,
        seed=arguments.seed,
        encoding=arguments.encoding,
        overwrite=arguments.overwrite,
    )
    print(f"wrote {arguments.queries:,} queries and {count:,} documents to {arguments.output}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> None:
    run_command(make_parser(), run, argv)


if __name__ == "__main__":
    main()
