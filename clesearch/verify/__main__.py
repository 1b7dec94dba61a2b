"""Read every byte of an index, its space and the word cache. Mend what can be built again, and report other damage."""

import argparse
import sys
from collections.abc import Sequence

from clesearch.support.cli import Once, run_command
from clesearch.support.errors import InputError


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="clesearch verify", description=__doc__)
    add = parser.add_argument
    add("--index", action=Once, metavar="DIR", help="an index, which is verified with its space")
    add("--space", action="append", metavar="DIR", help="a space; with --index, where its space is if it has moved")
    run_command(parser, _verify, argv)


def _verify(arguments: argparse.Namespace) -> None:
    if not (arguments.index or arguments.space):
        raise InputError("give --index or --space")
    from clesearch.space.sources import open_space
    from clesearch.verify.checks import verify_index, verify_space

    space = open_space(arguments.space) if arguments.space else None
    if space:
        verify_space(space)
    sampled = verify_index(arguments.index, space) if arguments.index else []
    for name in filter(None, [*(arguments.space or ()), None if sampled else arguments.index]):
        print(f"{name} is sound", file=sys.stderr)
    if sampled:
        limit = f"it was stored with only sampled checksums of {', '.join(sampled)}; index again to cover every byte"
        print(f"{arguments.index} shows no damage, but {limit}", file=sys.stderr)


if __name__ == "__main__":
    main()
