"""Serve a search page and a JSON API for one or more indexes."""

import argparse
import re
from collections.abc import Sequence

from clesearch.search.models import MODELS
from clesearch.search.settings import Settings
from clesearch.support.cli import Once, add_encoding, run_command


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="clesearch serve", description=__doc__)
    add = parser.add_argument
    add("--index", required=True, action="append", metavar="DIR", help="repeat it to merge several collections")
    add("--cluster", action=Once, metavar="URL", help="OpenSearch nodes, with commas between; --index is a name there")
    add("--prefix-ids", action="store_true", help="put each index's folder name before its documents' ids")
    add("--port", type=_port, default=8000, metavar="N", help="0 picks a free one (default: %(default)s)")
    add("--host", default="127.0.0.1", help="whoever can reach it can read every document (default: %(default)s)")
    add(
        "--allow-origin",
        type=_origin,
        action="append",
        default=[],
        metavar="ORIGIN",
        help="let pages from there, such as https://example.org, call the API; repeatable",
    )
    add("--topic-language", default="en", metavar="LANGUAGE", help="unless a request names one (default: %(default)s)")
    add("--model", choices=MODELS, default=Settings.model, help="unless a request names one (default: %(default)s)")
    add("--space", action="append", help="repeat it to combine spaces (default: what the index was built with)")
    add("--glossary", metavar="FILE", help="your own translations from --topic-language: query word<TAB>document word")
    add("--translator", metavar="MODEL", help="a Hugging Face name or folder, to translate hits on request")
    add_encoding(parser, "the glossary")
    run_command(parser, _serve, argv)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port from 0 to 65535")
    return int(text)


def _origin(text: str) -> str:
    """As a browser sends it."""
    origin = text.lower().removesuffix("/")
    if not re.fullmatch(r"[a-z][a-z0-9+.-]*://([a-z0-9._-]+|\[[0-9a-f:]+\])(:\d+)?", origin):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not one origin, such as https://example.org or http://localhost:3000"
        )
    return origin.removesuffix({"http": ":80", "https": ":443"}.get(origin.partition(":")[0], ""))


def _serve(arguments: argparse.Namespace) -> None:
    from clesearch.formats.dictionary import read_dictionary
    from clesearch.serve.catalogue import Catalogue
    from clesearch.serve.server import listen, serve

    # First, so that a taken port is reported before the slow part.
    with listen(arguments.host, arguments.port) as listener:
        glossary = None if arguments.glossary is None else read_dictionary(arguments.glossary, arguments.encoding)
        options = {name: getattr(arguments, name) for name in ("model", "space", "prefix_ids", "cluster", "translator")}
        catalogue = Catalogue(arguments.index, arguments.topic_language, glossary=glossary, **options)
        serve(catalogue, listener, arguments.allow_origin)


if __name__ == "__main__":
    main()
