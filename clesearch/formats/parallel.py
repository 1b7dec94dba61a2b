"""Line-aligned corpora as a retrieval task: find a sentence's translation, its mate, among many sentences.

The first pass keeps one 64-bit hash for each line, and the second fetches the sentences that were drawn.
"""

import glob
import logging
from collections.abc import Iterable
from pathlib import Path
from unicodedata import normalize

import numpy as np
import orjson
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from clesearch.formats.lines import COMPRESSED, read_lines, write_list
from clesearch.formats.manifest import ManifestFile
from clesearch.support.errors import AnyPath, InputError
from clesearch.support.progress import progress
from clesearch.support.staging import staged_folder

log = logging.getLogger(__name__)

EUROPARL_URL = "https://www.statmt.org/europarl/"
MANIFEST = ManifestFile("parallel task", "task.json", 1)
_OWN_NAMES = (MANIFEST.name, "docs.jsonl", "topics.tsv", "qrels.txt")

Hashes = NDArray[np.uint64]
Rows = NDArray[np.intp]

_ASCII_SPACES = bytes(code for code in range(128) if chr(code).isspace())
_OTHER_BLANKS = "\x85\xad\u1680\u200b\u2028\u2029\ufeff"  # spaces and invisible marks that NFKC leaves alone
_EMPTY = np.uint64(xxh3_64_intdigest(b""))


def find_europarl(folder: AnyPath, source_language: str, target_language: str) -> list[Path]:
    """The v7 files of source and target, then their English sides if neither is English. They need not exist."""
    source, target = source_language.lower(), target_language.lower()
    if source == target:
        raise InputError(f"the source and target languages are both {source}")
    if "en" in (source, target):
        sides = _find_corpus(Path(folder), target if source == "en" else source)
        return sides[::-1] if source == "en" else sides
    first, second = _find_corpus(Path(folder), source), _find_corpus(Path(folder), target)
    return [first[0], second[0], first[1], second[1]]


def _find_corpus(folder: Path, language: str) -> list[Path]:
    """A language's file and its English side. They come from one folder, since two copies may not line up."""
    stem = f"europarl-v7.{language}-en"

    def find(place: Path, side: str) -> Path:
        paths = [place / f"{stem}.{side}{suffix}" for suffix in ("", *COMPRESSED)]
        return next(filter(Path.is_file, paths), paths[0])

    subfolders = sorted({path.parent for path in folder.glob(f"*/{glob.escape(stem)}.*")})
    candidates = [[find(place, language), find(place, "en")] for place in (folder, *subfolders)]
    return max(candidates, key=lambda paths: sum(map(Path.is_file, paths)))


def build_task(
    source: Path,
    target: Path,
    output: AnyPath,
    *,
    pivots: tuple[Path, Path] | None = None,
    queries: int,
    documents: int,
    seed: int = 0,
    encoding: str | None = None,
    overwrite: bool = False,
) -> int:
    """Write topics from `source`, documents from `target` and their judgments. Returns the number of documents.

    Without `pivots` the two files are aligned with each other; with them, each is aligned with its own pivot.
    """
    if queries > documents:
        raise InputError(f"--queries is {queries:,}, but --documents is {documents:,}; each query needs its own mate")
    if not 0 <= seed < 2**32:
        raise InputError(f"--seed must be between 0 and {2**32 - 1}")
    for path in (source, target, *(pivots or ())):
        if not path.is_file():
            cause = "is not a regular file, which is needed to read it twice" if path.exists() else "no such file"
            raise InputError(cause, path)
        if path.resolve().is_relative_to(Path(output).resolve()):
            raise InputError(f"holds the input {path}; name another folder to write", output)
    with staged_folder(output, is_ours=MANIFEST.marks, own_names=lambda _: _OWN_NAMES, overwrite=overwrite) as folder:
        source_rows, target_rows = _usable_pairs(source, target, pivots, encoding)
        usable = len(source_rows)
        if usable < queries:
            raise InputError(
                f"only {usable:,} usable sentence pairs (not empty, repeated"
                f"{' or missing from a pivot' if pivots else ' or ambiguous'}), but --queries is {queries:,}"
            )
        if usable < documents:
            log.warning(f"only {usable:,} usable sentence pairs: using them all, in place of {documents:,} documents")
        random = np.random.RandomState(seed)  # unlike Generator, it draws the same in every version of NumPy
        drawn = random.permutation(usable)[:documents]
        # The mates are the first that were drawn. Shuffled again, they gain nothing from a tie broken by id or place.
        numbers = random.permutation(len(drawn)).tolist()
        width = len(str(len(drawn) - 1))
        docids = [f"d{number:0{width}}" for number in numbers]

        topics = _fetch(source, source_rows[drawn[:queries]], encoding)
        write_list(folder / "topics.tsv", [f"{topic}\t{text}" for topic, text in enumerate(topics, 1)])
        write_list(folder / "qrels.txt", [f"{topic} 0 {docid} 1" for topic, docid in enumerate(docids[:queries], 1)])
        with (folder / "docs.jsonl").open("wb") as stream:
            for docid, text in sorted(zip(docids, _fetch(target, target_rows[drawn], encoding), strict=True)):
                stream.write(orjson.dumps({"id": docid, "contents": text}) + b"\n")
        content = {
            "source": source.name,
            "target": target.name,
            "pivots": [path.name for path in pivots or ()],
            "seed": seed,
            "usable_pairs": usable,
            "queries": queries,
            "documents": len(drawn),
        }
        MANIFEST.write(folder, content)
    return len(drawn)


def _usable_pairs(
    source: Path, target: Path, pivots: tuple[Path, Path] | None, encoding: str | None
) -> tuple[Rows, Rows]:
    """The lines of source and of target, counted from 0, that pair off one to one."""
    if pivots is None:
        left, right = _hash_aligned(source, target, encoding)
        source_rows = target_rows = np.arange(len(left))
    else:
        left, left_pivot = _hash_aligned(source, pivots[0], encoding)
        right, right_pivot = _hash_aligned(target, pivots[1], encoding)
        source_rows, target_rows = _join(left_pivot, right_pivot)
    kept = _one_to_one(left[source_rows], right[target_rows])
    return source_rows[kept], target_rows[kept]


def _join(left: Hashes, right: Hashes) -> tuple[Rows, Rows]:
    """The rows of the sentences that occur exactly once on each side, in the order of the left."""
    left_rows, right_rows = (np.flatnonzero(_occurs_once(side) & (side != _EMPTY)) for side in (left, right))
    _, in_left, in_right = np.intersect1d(left[left_rows], right[right_rows], assume_unique=True, return_indices=True)
    order = np.argsort(in_left)
    return left_rows[in_left[order]], right_rows[in_right[order]]


def _one_to_one(left: Hashes, right: Hashes) -> Rows:
    """The first copy of each pair, unless a side is empty or also occurs with another translation.

    Keeping the first of several translations would not do: the others could enter as the mates of other sentences.
    """
    rows = np.flatnonzero((left != _EMPTY) & (right != _EMPTY))
    rows = rows[np.lexsort((right[rows], left[rows]))]  # stable, so the first copy leads
    is_first = np.ones(len(rows), bool)
    is_first[1:] = (np.diff(left[rows]) != 0) | (np.diff(right[rows]) != 0)
    rows = np.sort(rows[is_first])
    return rows[_occurs_once(left[rows]) & _occurs_once(right[rows])]


def _occurs_once(hashes: Hashes) -> NDArray[np.bool_]:
    _, groups, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    once: NDArray[np.bool_] = counts[groups] == 1
    return once


def _hash_aligned(first: Path, second: Path, encoding: str | None) -> tuple[Hashes, Hashes]:
    left, right = (
        np.fromiter((_hash(line) for _, line in _lines(path, encoding)), np.uint64) for path in (first, second)
    )
    if len(left) != len(right):
        raise InputError(f"the files are not line-aligned: {first} has {len(left):,} lines, {second} {len(right):,}")
    return left, right


def _hash(line: str) -> int:
    """Equal for lines that differ only in case, spacing or Unicode form."""
    if line.isascii():
        line = line.lower()
    else:
        line = normalize("NFKC", normalize("NFKC", line).casefold())  # folding can undo the normal form
        for blank in _OTHER_BLANKS:
            if blank in line:
                line = line.replace(blank, "")
    return xxh3_64_intdigest(line.encode().translate(None, _ASCII_SPACES))


def _fetch(path: Path, rows: Rows, encoding: str | None) -> list[str]:
    """The sentences at `rows`, in that order, without the tabs and line breaks that would split a record."""
    found = dict.fromkeys((rows + 1).tolist(), "")
    for number, line in _lines(path, encoding):
        if number in found:
            found[number] = " ".join(line.split())
    if not all(found.values()):
        raise InputError("changed while it was being read", path)
    return list(found.values())


def _lines(path: Path, encoding: str | None) -> Iterable[tuple[int, str]]:
    # Europarl has CRs inside sentences. The CR of a CRLF stays on its line, and goes with the other white space.
    return progress(f"reading {path.name}", "lines", read_lines(path, encoding, keep_blank=True, newline="\n"))
