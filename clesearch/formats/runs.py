"""Runs: TREC's `topic Q0 docid rank score tag`, or MS MARCO's `topic docid rank`."""

import math
from collections.abc import Sequence

import numpy as np
import orjson

from clesearch.formats.columns import Layouts, read_columns, whole_number
from clesearch.formats.lines import extension, read_head
from clesearch.support.arrays import Floats
from clesearch.support.errors import AnyPath, InputError

Run = dict[str, dict[str, float]]

_LAYOUTS = Layouts(values=("score", "rank"), bare={6: "topic Q0 docid rank score tag", 3: "topic docid rank"})


def format_ranking(topic: str, docids: Sequence[str], scores: Floats, tag: str, run_format: str = "trec") -> bytes:
    """One topic's lines. A score has the fewest digits that keep its single-precision value, as trec_eval compares."""
    if not docids:
        return b""
    ranks = range(1, len(docids) + 1)
    if run_format == "msmarco":
        return "".join([f"{topic}\t{docid}\t{rank}\n" for docid, rank in zip(docids, ranks, strict=True)]).encode()
    numbers = orjson.dumps(np.ascontiguousarray(scores, np.float32), option=orjson.OPT_SERIALIZE_NUMPY)
    columns = zip(docids, ranks, numbers[1:-1].decode().split(","), strict=True)
    return "".join([f"{topic} Q0 {docid} {rank} {score} {tag}\n" for docid, rank, score in columns]).encode()


def require_replaceable(path: AnyPath) -> None:
    """A slip of the hand must not put a run in the place of a collection, topics, judgments or an index's file."""
    try:
        line = read_head(path).lstrip().partition(b"\n")[0]
    except InputError:  # cut short, and so of no use to anyone
        return
    columns = line.split()
    is_run = (len(columns) == 6 and columns[3].isdigit()) or (len(columns) == 3 and columns[2].isdigit())
    is_data = line.startswith((b"{", b"[", b"<")) or b"\t" in line or (len(columns) == 4 and columns[3].isdigit())
    if line and not is_run and (is_data or extension(path) in (".csv", ".npy", ".toml", ".vec")):
        raise InputError("holds data that is not a run, so it is left alone; name another output", path)


def read_run(path: AnyPath, encoding: str | None = None) -> Run:
    run: Run = {}
    for number, topic, docid, name, text in read_columns(path, encoding, _LAYOUTS):
        if name == "rank":
            if (rank := whole_number(text)) is None:
                raise InputError(f"{text[:80]!r} is not a rank", path, number)
            score = -float(rank)
        else:
            try:
                score = float(text)
            except ValueError:
                score = math.nan
            if not math.isfinite(score):
                raise InputError(f"{text[:80]!r} is not a finite score, written like -1.5", path, number)
        scores = run.setdefault(topic, {})
        if docid in scores:
            raise InputError(f"topic {topic} lists document {docid} twice", path, number)
        scores[docid] = score
    return run
