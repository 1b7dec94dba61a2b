"""Fetch, train or export word vectors, and look up a word's translations."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from clesearch.support.cli import add_encoding, positive_int, run_command
from clesearch.support.errors import InputError

_SPACE_HELP = "a folder from `align`, or an encoder's name or folder"
_OUTPUT_HELP = "the .vec file to write, compressed if its name says so"
_TRAINING = {
    "dimension": (300, "numbers in a vector"),
    "epochs": (5, "passes over the text"),
    "min_count": (5, "how often a word must occur"),
    "window": (5, "words of context on each side"),
    "max_words": (200_000, "how many of the most frequent words get a vector"),
}


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="clesearch space", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="ACTION")

    def command(name: str, action: Callable[[argparse.Namespace], None], summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(action=action)
        return added

    add = command("fetch", _fetch, "download fastText's published vectors, and print the file's path").add_argument
    add("--language", required=True, help="such as de")
    add("--aligned", action="store_true", help="the vectors that share one space with 43 other languages")
    add("--max-words", type=positive_int, default=200_000, metavar="N", help="the first N only (default: %(default)s)")
    add("--output", metavar="FILE", help=f"{_OUTPUT_HELP} (default: only the cache)")

    train = command("train", _train, "train fastText vectors on a collection")
    add = train.add_argument
    add("--input", required=True, metavar="FILE_OR_DIR", help="the collection, plain or compressed")
    add("--language", required=True, help="the documents' language, such as de")
    add("--output", required=True, metavar="FILE", help=_OUTPUT_HELP)
    add("--format", choices=("jsonl", "tsv", "csv", "lines"), help="default: by each file's extension")
    add_encoding(train, "the collection")
    for name, (default, meaning) in _TRAINING.items():
        flag = "--" + name.replace("_", "-")
        add(flag, type=positive_int, default=default, metavar="N", help=f"{meaning} (default: %(default)s)")
    add("--seed", type=int, default=0, help="gives the same vectors again with --threads 1 (default: 0)")
    add("--threads", type=positive_int, metavar="N", help="default: one a core")

    add = command("export", _export, "write one language of a space as a .vec file").add_argument
    add("--space", required=True, help=_SPACE_HELP)
    add("--language", required=True, help="such as de")
    add("--output", required=True, metavar="FILE", help=_OUTPUT_HELP)

    add = command("lookup", _lookup, "print the translations of words, with their scores").add_argument
    add("words", nargs="+", metavar="WORD")
    add("--space", required=True, help=_SPACE_HELP)
    add("--source-language", help="the words' language (default: the space's first)")
    add("--target-language", help="default: the space's second, or the other of its two")
    add("--hits", type=positive_int, default=10, metavar="N", help="translations a word (default: %(default)s)")
    add("--retrieval", choices=("cosine", "csls", "isf"), default="cosine", help="isf is inverted softmax")
    add("--beta", type=float, default=10.0, help="inverse temperature of isf (default: 10)")

    run_command(parser, lambda arguments: arguments.action(arguments), argv)


def _fetch(arguments: argparse.Namespace) -> None:
    from clesearch.formats.vectors import read_vec, write_vec
    from clesearch.space.published import fetch_vectors
    from clesearch.space.vectors import vec_output

    request = arguments.language, arguments.aligned, arguments.max_words
    if arguments.output is None:
        print(fetch_vectors(*request))
        return
    with vec_output(arguments.output) as stream:
        write_vec(stream, *read_vec(fetch_vectors(*request), arguments.max_words))
    print(arguments.output)


def _train(arguments: argparse.Namespace) -> None:
    from clesearch.formats.vectors import write_vec
    from clesearch.space.train import train_vectors
    from clesearch.space.vectors import vec_output

    if Path(arguments.output).resolve().is_relative_to(Path(arguments.input).resolve()):
        raise InputError("would replace the collection or become part of it; name another", arguments.output)
    settings = {name: getattr(arguments, name) for name in (*_TRAINING, "encoding", "seed", "threads")}
    with vec_output(arguments.output) as stream:
        vectors = train_vectors(arguments.input, arguments.language, file_format=arguments.format, **settings)
        write_vec(stream, [word.encode() for word in vectors.words], vectors.matrix)
    print(f"wrote {len(vectors):,} words to {arguments.output}", file=sys.stderr)


def _export(arguments: argparse.Namespace) -> None:
    from clesearch.space.sources import open_space
    from clesearch.space.vectors import save_vectors
    from clesearch.text.languages import find_language

    language = find_language(arguments.language)
    vectors = open_space(arguments.space).vocabulary(language)
    if not vectors.words:
        raise InputError(f"the space has no list of {language.code} words", arguments.space)
    save_vectors(vectors, arguments.output)
    print(f"wrote {len(vectors):,} words to {arguments.output}", file=sys.stderr)


def _lookup(arguments: argparse.Namespace) -> None:
    from clesearch.space.lookup import default_languages, translations
    from clesearch.space.sources import open_space

    space = open_space(arguments.space)
    source, target = default_languages(space, arguments.source_language, arguments.target_language)
    found = translations(space, source, target, arguments.words, arguments.hits, arguments.retrieval, arguments.beta)
    if unknown := [word for word, hits in found.items() if not hits]:
        message = f"the space has no {source.code} vector for {', '.join(map(repr, unknown))}"
        if len(unknown) == len(found):
            raise InputError(message)
        print(message, file=sys.stderr)
    for word, hits in found.items():
        for translation, score in hits:
            print(f"{word}\t{translation}\t{score:.4f}")


if __name__ == "__main__":
    main()
