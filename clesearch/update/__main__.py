"""Add, replace and delete documents of an index, all at once or not at all. Open searchers are not disturbed."""

import argparse
import sys
from collections.abc import Sequence

from clesearch.formats.flags import add_field_flags
from clesearch.support.cli import Once, add_encoding, run_command
from clesearch.support.errors import InputError


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="clesearch update", description=__doc__)
    add = parser.add_argument
    add("--index", action=Once, required=True, metavar="DIR")
    add("--input", action="append", metavar="FILE_OR_DIR", help="documents to add; one replaces any with its id")
    add("--sync", action="store_true", help="make the index match --input: add, replace and delete")
    add("--delete", action="extend", nargs="+", default=[], metavar="ID", help="ids to delete")
    add("--delete-from", action=Once, metavar="FILE", help="ids to delete: one on each line, or a table's id column")
    add("--format", choices=("jsonl", "tsv", "csv", "lines", "clef"), help="default: by each file's extension")
    add("--space", action="append", help="where the index's space is, if it has moved")
    add("--cluster", action=Once, metavar="URL", help="OpenSearch nodes, with commas between; --index is a name there")
    add_encoding(parser, "the files")
    add_field_flags(parser)
    run_command(parser, _update, argv)


def _update(arguments: argparse.Namespace) -> None:
    from clesearch.formats.collection import size_on_disk
    from clesearch.formats.id_lists import read_ids
    from clesearch.index.collection import language_summary
    from clesearch.index.update import update_index
    from clesearch.lucene.jvm import expect_input

    if not (arguments.input or arguments.delete or arguments.delete_from):
        raise InputError("give --input, --delete or --delete-from")
    expect_input(size_on_disk(arguments.input or ()))
    listed = read_ids(arguments.delete_from, arguments.encoding, arguments.id_field) if arguments.delete_from else ()
    names = ("sync", "space", "format", "encoding", "id_field", "title_field", "text_field")
    options = {name: getattr(arguments, name) for name in names}
    changes = arguments.index, arguments.input, [*arguments.delete, *listed]
    if arguments.cluster is None:
        done, languages = update_index(*changes, **options), language_summary(arguments.index)
    else:
        from clesearch.cluster.update import update_cluster_index

        done, languages = update_cluster_index(*changes, cluster=arguments.cluster, **options), ""
    counts = f"added {done.added:,}, replaced {done.replaced:,} and deleted {done.deleted:,}"
    print(f"{counts}; {arguments.index} holds {done.documents:,} documents{languages}", file=sys.stderr)


if __name__ == "__main__":
    main()
