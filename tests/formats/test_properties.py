"""What the standard library writes is read back, and nothing makes a reader crash."""

import csv
import io
import json
from contextlib import suppress
from unicodedata import normalize

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import write

from clesearch import InputError
from clesearch.experiment.config import read_config
from clesearch.formats.collection import FORMATS, read_collection
from clesearch.formats.dictionary import read_dictionary
from clesearch.formats.lines import write_bytes
from clesearch.formats.qrels import read_qrels
from clesearch.formats.runs import format_ranking, read_run
from clesearch.formats.topics import read_topics
from clesearch.formats.vectors import read_vec, write_vec

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)


ids = st.text("ab07-_#.é中", min_size=1, max_size=5)
texts = st.text("xy ,;\"'\n\t\\<&ß\u2028😀", max_size=12).map(str.strip)
records = st.dictionaries(ids, texts, min_size=1, max_size=5)
floats = st.floats(width=32, allow_nan=False, allow_infinity=False)
saving = st.tuples(st.sampled_from(["", "\ufeff"]), st.sampled_from(["\n", "\r\n"]), st.sampled_from(["NFC", "NFD"]))
quoting = st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


def save(path, text, how):
    mark, line_end, form = how
    return write(path, mark + normalize(form, text).replace("\n", line_end))


def table(rows, delimiter, quotes):
    csv.writer(stream := io.StringIO(), delimiter=delimiter, quoting=quotes, lineterminator="\n").writerows(rows)
    return stream.getvalue()


@seeded
@given(records, st.sampled_from([",", ";", "\t"]), quoting, st.booleans(), saving)
def test_csv(folder, expected, delimiter, quotes, has_header, how):
    path = save(folder / "a.csv", table([("ID", "Text")] * has_header + [*expected.items()], delimiter, quotes), how)
    assert dict(read_collection(path)) == read_topics(path) == expected


@seeded
@given(records, quoting, saving)
def test_spreadsheet_tsv(folder, expected, quotes, how):
    # A tab after a line break in a cell would make that line a record.
    expected = {key: text.replace("\t", " ") if "\n" in text else text for key, text in expected.items()}
    assert dict(read_collection(save(folder / "a.tsv", table(expected.items(), "\t", quotes), how))) == expected


@seeded
@given(st.dictionaries(ids, st.text('x "', max_size=6), min_size=1, max_size=8), saving)
def test_unquoted_tsv_loses_at_most_quotation_marks(folder, expected, how):
    path = save(folder / "a.tsv", "".join(f"{key}\t{text}\n" for key, text in expected.items()), how)
    found = {key: text.replace('"', "") for key, text in read_collection(path)}
    assert found == {key: text.replace('"', "") for key, text in expected.items()}


@seeded
@given(records, st.sampled_from(["lines", "array", "keyed"]), st.sampled_from([None, 2]), st.booleans(), saving)
def test_json(folder, expected, layout, indent, escaped, how):
    objects = [{"_id": key, "text": text} for key, text in expected.items()]
    keyed = {key: {"title": text} for key, text in expected.items()}
    values = {"lines": objects, "array": [objects], "keyed": [keyed]}[layout]
    path = save(folder / "a.json", "\n".join(json.dumps(v, indent=indent, ensure_ascii=escaped) for v in values), how)
    assert dict(read_collection(path)) == read_topics(path) == expected


@seeded
@given(st.dictionaries(st.tuples(ids, ids), st.integers(-2, 4), min_size=1), st.sampled_from(" \t,;"), saving)
def test_judgments(folder, grades, gap, how):
    text = table([(topic, 0, docid, grade) for (topic, docid), grade in grades.items()], gap, csv.QUOTE_MINIMAL)
    qrels = read_qrels(save(folder / "qrels.txt", text, how))
    assert {(topic, docid): grade for topic in qrels for docid, grade in qrels[topic].items()} == grades


@seeded
@given(st.lists(st.tuples(ids, ids), min_size=1), st.sampled_from(" \t,;"), saving)
def test_dictionary(folder, pairs, gap, how):
    path = save(folder / ("a.csv" if gap in ",;" else "a.txt"), table(pairs, gap, csv.QUOTE_MINIMAL), how)
    assert [tuple(normalize("NFC", word) for word in pair) for pair in read_dictionary(path)] == pairs


# In a file with tabs, `"a"` is a quoted `a`, and `1, a, 2` is CSV.
run_ids = st.text("a07é,;\"'#", min_size=1, max_size=4).filter(lambda text: text[-1] not in ',;"')


@seeded
@given(
    st.dictionaries(run_ids, st.dictionaries(run_ids, floats, min_size=1, max_size=5), max_size=3),
    st.sampled_from(["run", "run.gz", "run.csv"]),
)
def test_run_round_trip(folder, run, name):
    for run_format in ("trec", "msmarco"):
        with write_bytes(folder / name) as stream:
            for topic, scores in run.items():
                stream.write(format_ranking(topic, list(scores), np.array(list(scores.values())), "x", run_format))
        found = read_run(folder / name)
        assert {topic: list(scores) for topic, scores in found.items()} == {topic: list(run[topic]) for topic in run}
        for topic, scores in run.items():
            expected = list(scores.values()) if run_format == "trec" else list(range(-1, -len(scores) - 1, -1))
            assert np.array(list(found[topic].values()), np.float32).tolist() == expected


@seeded
@given(st.lists(st.tuples(ids.map(str.encode), st.tuples(floats, floats, floats)), min_size=1, max_size=4))
def test_vector_round_trip(folder, rows):
    words, matrix = [word for word, _ in rows], np.array([vector for _, vector in rows], np.float32)
    with write_bytes(folder / "a.vec") as stream:
        write_vec(stream, words, matrix)
    found = read_vec(folder / "a.vec", 10)
    assert (found[0], found[1].tolist()) == (words, matrix.tolist())


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zst"])
def test_compressed_file_cut_anywhere_is_refused(folder, suffix):
    with write_bytes(path := folder / f"cut.tsv{suffix}") as stream:
        stream.write(b"a\tHund\nb\tKatze\n")
    whole = path.read_bytes()
    for length in range(len(whole)):
        with pytest.raises(InputError):
            list(read_collection(write(path, whole[:length])))


PIECES = [
    *' \t\n\r,;"{}[]:=<>\0\ufeff\xa0é#', "id", "text", "1", "1.5", "nan", "null", "sep=", "qid", "docid", "score", "en",
    "de", "source", "target", '"id"', '"text"', "<DOC>", "</DOC>", "<DOCNO>", "<top>", "</top>", "<num>", "[[pair]]",
]  # fmt: skip


@settings(seeded, max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join) | st.binary(max_size=20))
def test_any_content_is_read_or_refused(folder, content):
    readers = [read_topics, read_qrels, read_run, read_dictionary, lambda path: read_config(path, {})]
    readers += [lambda path: read_vec(path, 10), *(lambda path, f=f: list(read_collection(path, f)) for f in FORMATS)]
    for name in ("any.txt", "any.csv"):
        path = write(folder / name, content)
        for read in readers:
            with suppress(InputError):
                read(path)
