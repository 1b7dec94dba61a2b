"""Put the word vectors of two or more languages into one space."""

import argparse
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from clesearch.align import METHOD_NAMES
from clesearch.support.cli import add_encoding, name_and_value, positive_int, run_command
from clesearch.support.errors import InputError

if TYPE_CHECKING:
    from clesearch.align.method import Method

_PIVOT = "For several languages, repeat the source's flags and --dictionary; the target is then their pivot."


def main(argv: Sequence[str] | None = None) -> None:
    run_command(make_parser(), run, argv)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="clesearch align", description=__doc__, epilog=_PIVOT)
    add = parser.add_argument
    add("--method", choices=METHOD_NAMES, default="auto", help="default: auto; aligned takes the vectors as they are")
    for side in ("source", "target"):
        add(f"--{side}-language", action="append", required=True, metavar="LANGUAGE")
        add(f"--{side}-vectors", action="append", metavar="FILE", help="or fasttext or fasttext-aligned, to fetch them")
        add(f"--{side}-documents", action="append", metavar="FILE", help="for cl-cd; translations share their id")
    add("--dictionary", action="append", metavar="FILE", help="source word<TAB>target word; none for a source without")
    add("--output", required=True, metavar="SPACE", help="the folder to write")
    add("--max-words", type=positive_int, default=200_000, metavar="N", help="words a language (default: %(default)s)")
    add("--preset", choices=("default", "authors"), default="default", help="authors: their schedule, even if slow")
    add(
        "--option",
        action="append",
        default=[],
        type=name_and_value,
        metavar="NAME=VALUE",
        help="a hyper-parameter; repeatable",
    )
    add("--seed", type=int, help="default: 0")
    add("--device", help="for muse and icp: cpu, cuda, ... (default: the CPU, but for muse a GPU if there is one)")
    add("--keep-failed", action="store_true", help="write the space even if it fails its check")
    add_encoding(parser, "dictionaries and documents")
    add("--overwrite", action="store_true", help="replace an existing space")
    return parser


def method_of(arguments: argparse.Namespace) -> "Method":
    """Checks that the flags go together, without reading a file."""
    from clesearch.align.methods import make_method
    from clesearch.align.pipeline import check_dictionary_use

    given = vars(arguments)
    options = dict(arguments.option) | {name: given[name] for name in ("seed", "device") if given[name] is not None}
    method = make_method(arguments.method, arguments.preset, options)
    wanted, other = ("documents", "vectors") if arguments.method == "cl-cd" else ("vectors", "documents")
    for side in ("source", "target"):
        if given[f"{side}_{other}"] or len(given[f"{side}_{wanted}"] or ()) != len(given[f"{side}_language"]):
            raise InputError(
                f"{arguments.method} takes one --{side}-{wanted} for each --{side}-language, and no --{side}-{other}"
            )
    if len(arguments.target_language) > 1:
        raise InputError("there is one target; for more languages, repeat the source's flags")
    check_dictionary_use(method, any(name != "none" for name in arguments.dictionary or ()))
    return method


def run(arguments: argparse.Namespace) -> None:
    from clesearch.align.job import Side, align_files

    given, method = vars(arguments), method_of(arguments)
    wanted = "documents" if arguments.method == "cl-cd" else "vectors"
    dictionaries = [
        None if name == "none" else name for name in arguments.dictionary or ["none"] * len(arguments.source_language)
    ]
    if len(dictionaries) != len(arguments.source_language):
        raise InputError("give one --dictionary for each source, in the same order; none stands for a missing one")
    align_files(
        list(map(Side, arguments.source_language, given[f"source_{wanted}"], dictionaries)),
        Side(arguments.target_language[0], given[f"target_{wanted}"][0]),
        method,
        arguments.output,
        **{name: given[name] for name in ("max_words", "encoding", "keep_failed", "overwrite")},
    )
    print(f"wrote the space {arguments.output}", file=sys.stderr)


if __name__ == "__main__":
    main()
