"""Index a collection: Lucene for its terms, faiss for its document vectors."""

import argparse
import sys
from collections.abc import Sequence

from clesearch.cluster import REPLICAS, SHARDS
from clesearch.formats.flags import add_field_flags
from clesearch.index import ENCODED_WORDS
from clesearch.support.cli import Once, add_encoding, positive_int, run_command
from clesearch.support.errors import InputError


def main(argv: Sequence[str] | None = None) -> None:
    run_command(make_parser(), run, argv)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="clesearch index", description=__doc__)
    add = parser.add_argument
    add(
        "--input",
        required=True,
        action="append",
        metavar="FILE_OR_DIR",
        help="plain or compressed, or irds:ID; repeatable",
    )
    add("--language", help="the documents' language, such as de (default: each one's own, or detected)")
    add("--index", required=True, metavar="DIR", help="the folder to write, or a name in the --cluster")
    add(
        "--space",
        action="append",
        help="default, minilm, another encoder, a folder from `align`, or none; repeat it to combine",
    )
    add("--stemmer", choices=("default", "none"), default="default", help="none gives the papers' set-up")
    add("--format", choices=("jsonl", "tsv", "csv", "lines", "clef"), help="default: by each file's extension")
    add_encoding(parser, "the collection")
    add_field_flags(parser)
    add(
        "--encoded-words",
        type=positive_int,
        default=ENCODED_WORDS,
        metavar="N",
        help="with an encoder, how many of the most frequent words get a vector (default: %(default)s)",
    )
    add("--overwrite", action="store_true", help="replace an existing index")
    add = parser.add_argument_group("OpenSearch").add_argument
    add("--cluster", action=Once, metavar="URL", help="build the index there; commas separate several nodes")
    add("--shards", type=positive_int, metavar="N", help=f"default: {SHARDS}")
    add("--replicas", type=int, metavar="N", help=f"further copies of each shard (default: {REPLICAS})")
    return parser


def run(arguments: argparse.Namespace) -> None:
    from clesearch.formats.collection import size_on_disk
    from clesearch.lucene.jvm import expect_input

    expect_input(size_on_disk(arguments.input))
    options = vars(arguments)
    remote = {name: value for name in ("cluster", "shards", "replicas") if (value := options.pop(name)) is not None}
    if "cluster" in remote:
        from clesearch.cluster.build import build_cluster_index

        if not arguments.language:
            raise InputError("an index in a cluster has one language; name it with --language")
        count, languages = build_cluster_index(options.pop("input"), **options, **remote), ""
    elif remote:
        raise InputError("--shards and --replicas go with --cluster")
    else:
        from clesearch.index.build import build_index
        from clesearch.index.collection import language_summary

        count = build_index(options.pop("input"), **options)
        languages = language_summary(arguments.index)
    print(f"indexed {count:,} documents in {arguments.index}{languages}", file=sys.stderr)


if __name__ == "__main__":
    main()
