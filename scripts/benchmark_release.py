"""A newcomer's waits, from an empty word cache, beside those of the last release."""

import os
import tempfile
import uuid
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

from testbed import COLLECTIONS, ROOT, Testbed, command, measure, print_row


def waits(checkout: Path, collection: Path) -> dict[str, float]:
    """The models are downloaded already. `python -m` runs the package in the current folder."""
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, CLESEARCH_CACHE=scratch), chdir(checkout):
        index = Path(scratch, "index")

        def search(language: str, query: str) -> float:
            return measure(command("search", "--index", index, "--topic-language", language, "--query", query)).seconds

        indexing = measure(command("index", "--input", collection, "--language", "fr", "--index", index)).seconds
        return {
            "From an empty word cache to the first hit, `help` in French": indexing + search("en", "insert a table"),
            "The first search in another query language": search("de", "Tabelle einfügen"),
            "A cold `--query` with a word never seen": search("en", f"insert a table x{uuid.uuid4().hex[:6]}"),
        }


def first_minutes(testbed: Testbed) -> None:
    if not testbed.release:
        print("Name a checkout with --release to compare with it.")
        return
    collection = (testbed.data / COLLECTIONS["help-fr"].documents).resolve()
    theirs, ours = waits(testbed.release, collection), waits(ROOT, collection)
    print_row("Work", "Seconds", "The release's seconds", "Times as fast", header=True)
    for name in ours:
        print_row(name, *(f"{figure:.1f}" for figure in (ours[name], theirs[name], theirs[name] / ours[name])))
