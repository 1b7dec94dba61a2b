"""The flags that name a collection's keys or columns."""

import argparse


def add_field_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("keys or columns of JSONL, TSV and CSV (default: by their names)").add_argument
    add("--id-field", metavar="F", help="holds the id")
    add("--title-field", metavar="F", help="holds the title, which is searched with the text")
    add("--text-field", action="extend", nargs="+", metavar="F", help="hold the text; repeatable")
