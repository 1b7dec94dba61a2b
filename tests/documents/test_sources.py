import datetime
import json
import logging

import numpy as np
import pytest

from clesearch.documents.document import Document
from clesearch.documents.files import Cause
from clesearch.documents.sources import read_documents
from clesearch.formats.collection import read_collection
from clesearch.formats.id_lists import read_ids
from clesearch.formats.topics import read_topics
from clesearch.support.errors import InputError

RECORD = '{"id": "d1", "contents": "Hund"}\n'


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def test_a_record_keeps_its_title_fields_and_language(tmp_path, caplog):
    record = {"ID": 7, "Title": "Hund", "body": "bellt", "Pub Year": 2020, "tags": ["a"], "lang": "de-AT", "x": None}
    write(tmp_path, {"a.jsonl": json.dumps(record) + '\n{"id": 8, "text": "def", "language": "Python"}'})
    with caplog.at_level(logging.INFO):
        assert list(read_documents(tmp_path)) == [
            Document("7", "bellt", "Hund", {"Pub Year": 2020, "tags": ["a"]}, "de"),
            Document("8", "def", fields={"language": "Python"}),
        ]
    assert "not searched: pubyear, tags" in caplog.text


def test_cells_that_are_numbers_become_numbers(tmp_path):
    write(tmp_path, {"a.csv": "id;text;Jahr;Preis;Gewicht;PLZ;Leer;Language\n1;Hund;2020;12,50;-0.5;01067;;German\n"})
    fields = {"Jahr": 2020, "Preis": "12.50", "Gewicht": -0.5, "PLZ": "01067"}
    assert list(read_documents(tmp_path)) == [Document("1", "Hund", fields=fields, language="de")]


@pytest.mark.parametrize(
    "parts",
    [
        {"title": "Hund"},
        {"title": "Hund", "contents": "Hund\nbellt"},
        {"title": "Hund", "contents": "Hund\nHund\nbellt"},
        {"title": "Hund", "headline": "Tier", "abstract": "kurz", "text": "lang"},
        {"title": 1984, "author": "Orwell", "year": 1949},
        {"title": None, "text": "\nbellt"},
    ],
)
def test_the_searched_text_is_that_of_the_collection(tmp_path, parts):
    write(tmp_path, {"a.jsonl": json.dumps({"id": "1", **parts})})
    assert [(found.id, found.contents) for found in read_documents(tmp_path)] == list(read_collection(tmp_path))


def test_a_text_file_is_one_document_only_in_a_folder(tmp_path):
    write(tmp_path, {"a b.txt": "eins\nzwei\n", "c.md": "drei\n\nvier\n"})
    assert [found.id for found in read_documents(tmp_path)] == ["a%20b.txt", "c.md"]
    assert [found.id for found in read_documents(tmp_path / "a b.txt")] == ["1", "2"]
    assert [found.id for found in read_documents(tmp_path / "c.md")] == ["c.md"]
    assert [found.id for found in read_documents(tmp_path, "lines")][:2] == ["a%20b.txt:1", "a%20b.txt:2"]
    assert [found.id for found in read_documents(tmp_path, only=lambda _, name: name == "c.md")] == ["c.md"]


STRAYS = {
    "bank.csv": "Date,Description,Amount\n2020-01-01,Rent,500\n",
    "diary.csv": "Date,Description\n2020-01-01,Rent\n2020-01-01,Food\n",
    "log.jsonl": '{"level": "info"}\n{"level": "warn"}\n',
    "package.json": '{\n  "name": "app",\n  "description": "An app"\n}\n',
    "phones.csv": "Name,Phone\nAnna,123\n",
    "settings.json": "// comments\n{}\n",
}


def test_among_documents_what_is_no_collection_is_skipped(tmp_path):
    collections = {"b.jsonl": RECORD, "c.csv": "sku,description\nx,Katze\n", "d.tsv": "d2\tDie Maus piept.\n"}
    write(tmp_path, {"a.txt": "Text", "photo.png": "x", **collections, **STRAYS})
    skipped = []
    assert [found.id for found in read_documents(tmp_path, skipped=skipped)] == ["a.txt", "d1", "x", "d2"]
    causes = {"photo.png": Cause.IMAGE} | dict.fromkeys(STRAYS, Cause.NO_COLLECTION)
    assert {item.id: item.cause for item in skipped} == causes


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.txt": "Text", "b.jsonl": RECORD + "{broken}\n"}, "b.jsonl:2: not valid JSON"),
        ({"a.txt": "Text", "b.jsonl": "{broken}\n" + RECORD}, "b.jsonl:1: not valid JSON"),
        ({"a.txt": "Text", "b.csv": "id,text\n1,a,b\n"}, "b.csv:2: 3 columns"),
        ({"a.txt": "Text", "b.csv": "id,text\na.txt,Hund\n"}, "'a.txt' is repeated"),
        ({"b.jsonl": RECORD, "package.json": STRAYS["package.json"]}, "package.json:1: no id"),
        ({"b.jsonl": RECORD, "part-2": RECORD}, "does not tell the format"),
        ({"photo.png": "x"}, r"holds no documents that can be read \(photo.png: image\)"),
    ],
)
def test_refused_folders(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        list(read_documents(write(tmp_path, files)))


def test_documents_and_mappings():
    mapping = {"id": np.int64(2), "text": "Katze", "Day": datetime.date(2020, 1, 2), "fields": {"n": 1}}
    assert list(read_documents(iter([Document("1", "Hund", language="DE"), mapping]))) == [
        Document("1", "Hund", language="de"),
        Document("2", "Katze", fields={"Day": "2020-01-02", "n": 1}),
    ]


@pytest.mark.parametrize(
    ("items", "cause"),
    [
        ([Document("1", "a"), {"id": 1, "text": "b"}], "2: the id '1' is repeated"),
        ([Document("a b", "a")], "whitespace"),
        ([Document("1", None)], "text is not a string"),
        ([("1", "a")], "not tuple"),
        ({"id": "1", "text": "a"}, "not dict"),
        (iter(()), "no documents"),
    ],
)
def test_refused_objects(items, cause):
    with pytest.raises(InputError, match=cause):
        list(read_documents(items))


@pytest.mark.parametrize(
    "header",
    [
        "sku,product_description",
        "query_id,query_text",
        "filename,document",
        "Artikelnummer,Bezeichnung",
        "Product ID,Product Description",
    ],
)
def test_a_name_counts_by_its_last_word(tmp_path, header):
    write(tmp_path, {"a.csv": f"{header}\nx1,Hund\n"})
    assert [(found.id, found.contents) for found in read_documents(tmp_path)] == [("x1", "Hund")]


def test_topics_count_a_name_by_its_last_word(tmp_path):
    assert read_topics(write(tmp_path, {"a.csv": "query_id,query_text\n1,dog\n"}) / "a.csv") == {"1": "dog"}


def test_a_text_that_ends_in_a_known_word_is_no_header(tmp_path):
    write(tmp_path, {"a.tsv": "intro\tsome text\nd2\tMore Text\n"})
    assert [found.id for found in read_documents(tmp_path)] == ["intro", "d2"]


@pytest.mark.parametrize("name", ["gone.jsonl", "gone.txt"])
def test_ids_to_delete_come_from_json_records(tmp_path, name):
    assert read_ids(write(tmp_path, {name: RECORD + '{"id":7}\n'}) / name) == ["d1", "7"]
    with pytest.raises(InputError, match="no id"):
        read_ids(write(tmp_path, {name: '{"sku":"d1"}\n'}) / name)


def test_a_file_of_records_is_read_directly_after_it_is_asked_about(tmp_path):
    write(tmp_path, {"a.jsonl": RECORD, "b.csv": "id,text\nd2,Katze\n"})
    events = []
    for document in read_documents(tmp_path, only=lambda _, name: not events.append(name)):
        events.append(document.id)
    assert events == ["a.jsonl", "d1", "b.csv", "d2"]
    assert list(read_documents(tmp_path, only=lambda *_: False)) == []
