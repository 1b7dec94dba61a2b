"""A small planted world in English and German, and ways to run commands."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from clesearch import Searcher
from clesearch.space.stored import StoredSpace
from clesearch.space.vectors import WordVectors
from clesearch.text.languages import find_language

ROOT = Path(__file__).resolve().parent.parent
SAMPLE = ROOT / "collections" / "sample"
DATA = ROOT.parent / "shared" / "data"
T5 = "google-t5/t5-small"

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the test collections in ../shared/data are missing")

GERMAN = {
    "dog": "hund", "cat": "katze", "house": "haus", "water": "wasser", "bread": "brot", "tree": "baum",
    "city": "stadt", "river": "fluss", "book": "buch", "school": "schule", "milk": "milch", "sun": "sonne",
    "moon": "mond", "horse": "pferd", "fire": "feuer", "snow": "schnee", "door": "tür", "bird": "vogel",
    "puppy": "welpe",
}  # fmt: skip
"""The space's words. The collection lacks `welpe`, whose nearest word is `hund`."""


def planted_vectors(seed=0):
    """Vectors of unequal lengths by language and word. A word lies close to its translation."""
    rng = np.random.default_rng(seed)
    meanings = rng.normal(size=(len(GERMAN), 16))
    meanings[-1] = meanings[0] + 0.3 * meanings[-1]

    def side(words):
        rows = (meanings + 0.02 * rng.normal(size=meanings.shape)) * rng.uniform(0.3, 3, (len(meanings), 1))
        return dict(zip(words, rows.astype(np.float32), strict=True))

    return {"en": side(GERMAN), "de": side(GERMAN.values())}


def _documents():
    """Short enough for Lucene's lengths to be exact, in no order of id, with more copies than an engine's margin."""
    rng = np.random.default_rng(1)
    words = [*list(GERMAN.values())[:-1], "zorblax"]
    odds = 1 / np.arange(2, len(words) + 2)
    texts = [" ".join(rng.choice(words, rng.integers(2, 25), p=odds / odds.sum())) for _ in range(80)]
    texts += ["mond pferd"] * 40 + ["", "zorblax"]
    return {f"d{number}": texts[place] for number, place in zip(*(rng.permutation(122) for _ in "ab"), strict=True)}


VECTORS = planted_vectors()
DOCUMENTS = _documents()


def make_space(vectors):
    sides = [
        WordVectors(find_language(code), list(side), np.array(list(side.values()), np.float32))
        for code, side in vectors.items()
    ]
    return StoredSpace(sides, {"method": "planted"})


def save_space(folder, vectors=VECTORS):
    make_space(vectors).save(folder, overwrite=True)
    return folder


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_jsonl(path, documents):
    return write(path, "".join(json.dumps({"id": docid, "contents": text}) + "\n" for docid, text in documents.items()))


def write_tsv(path, texts):
    return write(path, "".join(f"{key}\t{text}\n" for key, text in texts.items()))


def write_vec(path, vectors):
    rows = [f"{word} {' '.join(map(str, vector))}\n" for word, vector in vectors.items()]
    return write(path, f"{len(rows)} {len(next(iter(vectors.values())))}\n" + "".join(rows))


def snapshot(folder):
    """Everything in a folder, hidden entries too."""
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def scores(index, query, language="en", k=1000, **settings):
    """Scores by document id, best first."""
    with Searcher(index, language, **settings) as searcher:
        return {hit.docid: hit.score for hit in searcher.search(query, k)}


def run_lines(path):
    """A TREC run as `{topic: [(docid, rank, score)]}`, in the file's order."""
    run = {}
    for line in path.read_text(encoding="utf-8").splitlines():
        topic, _, docid, rank, score, _ = line.split()
        run.setdefault(topic, []).append((docid, int(rank), float(score)))
    return run


def python(*arguments):
    """The standard output of a new interpreter, which must succeed."""
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout


def modules_loaded_by(code):
    return set(python("-c", f"{code}\nimport sys; print(); print(*sys.modules)").splitlines()[-1].split())
