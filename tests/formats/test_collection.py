import bz2
import gzip
import lzma
import math
import os

import pytest
from support import write

from clesearch import InputError
from clesearch.formats.collection import read_collection, size_on_disk

EXPECTED = [("007", "Häuser, alt"), ("C041", 'er "sagt"')]
TSV = '007\tHäuser, alt\nC041\ter "sagt"\n'
JSONL = '{"id": "007", "contents": "Häuser, alt"}\n{"id": "C041", "contents": "er \\"sagt\\""}\n'
FILES = {
    "plain.jsonl": JSONL,
    "plain.tsv": TSV,
    "plain.csv": '007,"Häuser, alt"\nC041,"er ""sagt"""\n',
    "header.csv": 'text,year,docid\n"Häuser, alt",1999,007\n"er ""sagt""",2000,C041\n',
    "header.tsv": "id\tcontents\n" + TSV,
    "windows.TSV": "\ufeff" + TSV.replace("\n", "\r\n\r\n"),
    "windows.jsonl": "\ufeff" + JSONL.replace("\n", "\r\n").rstrip(),
    "packed.jsonl.gz": gzip.compress(JSONL.encode()),
    "packed.tsv.bz2": bz2.compress(TSV.encode()),
    "packed.tsv.xz": lzma.compress(TSV.encode()),
}


@pytest.mark.parametrize("name", FILES)
def test_ids_and_texts_are_kept_exactly(tmp_path, name):
    assert list(read_collection(write(tmp_path / name, FILES[name]))) == EXPECTED


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_named_format_and_encoding(tmp_path, encoding):
    assert list(read_collection(write(tmp_path / "docs.dat", TSV.encode(encoding)), "tsv", encoding)) == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("numbered.txt", "eins\n\ndrei\u2028vier\n", [("1", "eins"), ("3", "drei\u2028vier")]),
        ("beir.jsonl", '{"_id": 7, "title": "Kopf", "text": "Rumpf"}', [("7", "Kopf\nRumpf")]),
        ("open-quote.tsv", 'a\t"eins\nb\tzwei"\n', [("a", '"eins'), ("b", 'zwei"')]),
        ("two-lines.csv", 'a,"eins\nzwei"\n', [("a", "eins\nzwei")]),
        ("paragraphs.csv", 'a,"eins\n\nzwei"\n', [("a", "eins\n\nzwei")]),
        ("empty-text.jsonl", '{"id": "a", "contents": ""}', [("a", "")]),
    ],
)
def test_layouts(tmp_path, name, content, expected):
    assert list(read_collection(write(tmp_path / name, content))) == expected


def test_folder_is_read_in_order_of_name_without_hidden_files(tmp_path):
    for name, content in {"b/my notes.txt": "eins\n", "a.tsv": TSV, ".DS_Store": b"\0"}.items():
        write(tmp_path / name, content)
    assert list(read_collection(tmp_path)) == [*EXPECTED, ("b/my%20notes.txt:1", "eins")]


def test_id_repeated_in_another_file_is_refused(tmp_path):
    write(tmp_path / "a.tsv", TSV)
    write(tmp_path / "b.jsonl", JSONL)
    with pytest.raises(InputError, match=r"b\.jsonl:1: .*007.* repeated"):
        list(read_collection(tmp_path))


def test_documents_are_streamed(tmp_path):
    assert next(read_collection(write(tmp_path / "docs.jsonl", JSONL + "{broken\n"))) == EXPECTED[0]


def test_size_on_disk_is_that_of_the_files_that_are_read_or_else_unknown(tmp_path):
    (tmp_path / "docs" / "more").mkdir(parents=True)
    for name, size in {"docs/a.tsv": 3, "docs/more/b.tsv": 40, "docs/.hidden": 500, "c.tsv": 6000}.items():
        (tmp_path / name).write_bytes(b"x" * size)
    os.mkfifo(tmp_path / "pipe")
    assert size_on_disk([tmp_path / "docs", tmp_path / "c.tsv"]) == 6043
    assert size_on_disk([tmp_path / "pipe"]) == size_on_disk(["irds:cranfield"]) == math.inf


def test_an_empty_name_is_not_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "docs.tsv", "d1\ttext\n").parent)
    with pytest.raises(InputError, match="is empty"):
        read_collection([""])


def test_links_that_lead_in_a_circle_are_named(tmp_path):
    for name, other in ("ab", "ba"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "link").symlink_to(tmp_path / other)
    with pytest.raises(InputError, match="a/link/link: leads back"):
        read_collection(tmp_path / "a")
