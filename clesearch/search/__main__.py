"""Search an index with topics or one query, in any language of its space."""

import argparse
import json
import re
import sys
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from clesearch.search.models import COMPONENTS, MODELS
from clesearch.search.places import place_of
from clesearch.search.settings import Settings
from clesearch.space import DEFAULT_ENCODER
from clesearch.support.cli import Once, add_encoding, positive_int, run_command
from clesearch.support.errors import InputError

if TYPE_CHECKING:
    from clesearch.search.searcher import Searcher


def main(argv: Sequence[str] | None = None) -> None:
    run_command(make_parser(), run, argv)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="clesearch search", description=__doc__)
    add = parser.add_argument
    add(
        "--index",
        required=True,
        action="append",
        metavar="DIR",
        help="or a name in --cluster; repeat it to merge several",
    )
    add("--cluster", action=Once, metavar="URL", help="OpenSearch nodes, with commas between; --index is a name there")
    add("--prefix-ids", action="store_true", help="put each index's folder name before its documents' ids")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "--topics", action=Once, metavar="FILE", help="id<TAB>text, CSV, JSONL, CLEF or TREC topics, or irds:ID"
    )
    source.add_argument(
        "--query", action=Once, metavar="TEXT", help='print the hits of one query: words, "a phrase", +word, -word'
    )
    add("--topic-language", metavar="LANGUAGE", help="the queries' language; needed with --topics (default: en)")
    add("--filter", action="append", default=[], help="such as language=de or 'year>=2020'; repeatable")
    add(
        "--topic-fields",
        action="extend",
        nargs="+",
        metavar="FIELD",
        help="title, description, narrative (default: the first two)",
    )
    add("--output", metavar="FILE", help="the run to write; needed with --topics")
    add("--output-format", choices=("trec", "msmarco"), default="trec")
    add("--hits", type=positive_int, metavar="N", help="default: 1000 in a run, 10 on the screen")
    add("--offset", type=_offset, default=0, metavar="N", help="with --query, pass over the first N hits")
    add("--json", action="store_true", help="with --query, print what the API returns")
    add("--gloss", action="store_true", help="with --query, give each hit word by word in the query's language")
    add("--explain", action="store_true", help="with --query, show each hit's matched words and the parts of its score")
    add("--space", action="append", help="repeat it to combine spaces (default: what the index was built with)")
    add_encoding(parser, "the topics and the glossary")
    _add_settings(parser)
    return parser


def _add_settings(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("model").add_argument
    add("--model", choices=MODELS, help="default: %(default)s")
    add("--lambda", dest="lambda_", type=float, metavar="λ", help="the sparse side's weight (default: %(default)s)")
    add(
        "--depth",
        type=_depth,
        metavar="N|all",
        help="hits taken from each side to fuse (default: 1000; ensemble: 2000)",
    )
    add("--exact", action="store_true", help="take no short cuts in a large collection")
    add("--qld", dest="similarity", action="store_const", const="qld", help="score with Lucene's Dirichlet model")
    add("--bm25", dest="similarity", action="store_const", const="bm25", help="score with BM25")
    add("--mu", type=float, help="Dirichlet's μ (default: %(default)s)")
    add("--k1", type=float, help="BM25's k1 (default: %(default)s)")
    add("--b", type=float, help="BM25's b (default: %(default)s)")
    add("--query-idf", action="store_true", help="weight the query's words by IDF too")
    add("--stored-lengths", action="store_true", help="sum word vectors at their stored length, not at length 1")
    add("--candidates", choices=("collection", "space"), help="whose words tbt-qt picks from (default: %(default)s)")
    add("--nearest-by", choices=("cosine", "inner-product"), help="how tbt-qt picks a word (default: %(default)s)")
    add("--translator", metavar="MODEL", help="for mt-ir, a Hugging Face name or folder (default: OPUS-MT)")
    add(
        "--glossary",
        action=Once,
        metavar="FILE",
        help="your own translations for psq and hybrid: query word<TAB>document word",
    )
    add(
        "--rerank",
        nargs="?",
        const=DEFAULT_ENCODER,
        metavar="MODEL",
        help="run a sentence encoder over hybrid's best hits",
    )
    add("--without", action="append", choices=COMPONENTS, help="switch a part of psq or hybrid off; repeatable")
    add = parser.add_argument_group("speed (the results stay the same)").add_argument
    add("--threads", type=positive_int, metavar="N", help="Lucene searches at once (default: one a core)")
    add("--batch-size", type=positive_int, metavar="N", help="topics searched together (default: %(default)s)")
    parser.set_defaults(**vars(Settings()) | {"without": []})


def _offset(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 up")
    return int(text)


def _depth(text: str) -> int | str:
    return text if text == "all" else positive_int(text)


def settings_of(arguments: argparse.Namespace, glossary: Sequence[tuple[str, str]] | None) -> Settings:
    given = {field.name: getattr(arguments, field.name) for field in fields(Settings)}
    given["glossary"] = glossary
    return Settings(**given)


def run(arguments: argparse.Namespace) -> None:
    from clesearch.formats.dictionary import read_dictionary
    from clesearch.formats.topics import read_topics
    from clesearch.lucene.jvm import expect_input
    from clesearch.search.filtering import parsed_filters
    from clesearch.search.searcher import Searcher
    from clesearch.text.languages import find_language

    for flag in ("explain", "gloss", "json", "offset"):
        if getattr(arguments, flag) and (arguments.topics is not None or arguments.output is not None):
            raise InputError(f"--{flag} is for hits on the screen, so it goes with --query and without --output")
    filters = parsed_filters(arguments.filter)
    if arguments.topics is None:
        topics = {"1": arguments.query}
    elif arguments.topic_language is None:
        raise InputError("--topics needs --topic-language, such as en")
    elif arguments.output is None:
        raise InputError("--topics needs --output, the run to write")
    else:
        names = arguments.topic_fields and re.split(r"[\s,+]+", ",".join(arguments.topic_fields).strip())
        language = find_language(arguments.topic_language).code
        topics = read_topics(arguments.topics, arguments.encoding, fields=names, language=language)
        if Path(arguments.output).resolve() == Path(arguments.topics).resolve():
            raise InputError("the run would replace the topics; name another --output", arguments.output)
    expect_input(_bytes_to_read(arguments.index, len(topics)))
    glossary = None if arguments.glossary is None else read_dictionary(arguments.glossary, arguments.encoding)
    settings = vars(settings_of(arguments, glossary))
    Settings(**settings).require_support(place_of(arguments.cluster).support, arguments.hits or 1)
    settings |= {"space": arguments.space, "cluster": arguments.cluster}
    with Searcher(arguments.index, arguments.topic_language or "en", **settings) as searcher:
        if arguments.output is None:
            _show(searcher, arguments)
            return
        hits, run_format = arguments.hits or 1000, arguments.output_format
        searcher.write_run(
            topics, arguments.output, hits, run_format, filters=filters, operators=arguments.topics is None
        )


def _bytes_to_read(indexes: Sequence[str], topics: int) -> float:
    """Roughly: a thousand topics ask as much of Java as indexing the words did."""
    from clesearch.formats.collection import size_on_disk

    corpora = [
        corpus for index in indexes for place in ("corpus", "shards/*/corpus") for corpus in Path(index).glob(place)
    ]
    return size_on_disk(corpora) * topics / 1000


def _show(searcher: "Searcher", arguments: argparse.Namespace) -> None:
    from clesearch.search.answer import answer
    from clesearch.search.printing import print_answer

    k = arguments.hits or 10
    found = answer(searcher, arguments.query, k, arguments.offset, arguments.filter, gloss=arguments.gloss)
    if arguments.json:
        print(json.dumps(found, ensure_ascii=False, separators=(",", ":")))
        return
    print_answer(found, arguments.explain)
    if not found["hits"]:
        print(f"no results: {_why_empty(arguments)}", file=sys.stderr)


def _why_empty(arguments: argparse.Namespace) -> str:
    from clesearch.search.operators import parse_operators

    if arguments.offset:
        return f"there are no hits past the first {arguments.offset:,}"
    if arguments.filter or parse_operators(arguments.query).operands:
        return "no document matches the query and meets its " + ("filters" if arguments.filter else "operators")
    return "no word of the query matches the collection"


if __name__ == "__main__":
    main()
