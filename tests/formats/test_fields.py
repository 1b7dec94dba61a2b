"""Which keys and columns are read, and what is said about it."""

import json
import logging

import pytest
from support import write

from clesearch import InputError, Searcher
from clesearch.formats.collection import read_collection
from clesearch.formats.dictionary import read_dictionary
from clesearch.formats.fields import document_fields
from clesearch.formats.id_lists import read_ids
from clesearch.formats.runs import read_run
from clesearch.formats.topics import read_topics


@pytest.fixture
def said(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("clesearch"), "propagate", True)
    caplog.set_level(logging.INFO, "clesearch")
    return lambda: list(dict.fromkeys(message.split(": ", 1)[1] for message in caplog.messages))


def documents(path, **names):
    return dict(read_collection(path, fields=document_fields(**names)))


@pytest.mark.parametrize("key", ["contents", "text", "description", "passage", "article", "Fließtext"])
def test_title_and_text_are_both_read(tmp_path, key):
    record = {"id": "a", "title": "Netzteil", key: "Es ist defekt."}
    table = ",".join(record) + "\n" + ",".join(record.values())
    for path in (write(tmp_path / "a.jsonl", json.dumps(record)), write(tmp_path / "a.csv", table)):
        assert documents(path) == {"a": "Netzteil\nEs ist defekt."}


@pytest.mark.parametrize(
    ("record", "text"),
    [
        ({"title": "Kopf", "text": "Rumpf", "contents": "Kopf\nRumpf"}, "Kopf\nRumpf"),
        ({"title": "Netz", "contents": "Netzteil"}, "Netz\nNetzteil"),
        ({"title": "Kopf", "sections": ["eins", "zwei"], "data": {"de": "drei"}}, "Kopf\neins\nzwei\ndrei"),
        ({"contents": "eins", "body": "zwei"}, "eins\nzwei"),
        ({"title": 1984, "text": ["eins", "zwei"], "summary": {"de": "drei"}}, "1984\ndrei\neins\nzwei"),
    ],
)
def test_every_text_is_read_once(tmp_path, record, text):
    assert documents(write(tmp_path / "a.jsonl", json.dumps({"id": "a"} | record))) == {"a": text}


def test_a_key_that_is_not_read_is_named_once_wherever_it_first_occurs(tmp_path, said):
    records = [{"id": number, "text": "a"} | ({"notes": "b"} if number > 50 else {}) for number in range(60)]
    write(tmp_path / "a.jsonl", "\n".join(map(json.dumps, records)))
    write(tmp_path / "b.csv", "notes,id,text\nb,x,a\n")
    assert set(documents(tmp_path).values()) == {"a"}
    assert said() == ["id: id; text: text; not searched: notes"]


def test_how_the_first_row_was_taken_is_said(tmp_path, said):
    assert read_topics(write(tmp_path / "a.tsv", "Q#\tquestion\n1\tdog\n")) == {"1": "dog"}
    assert documents(write(tmp_path / "b.tsv", "README\tHinweise\n")) == {"README": "Hinweise"}
    bare = "no header, so 'README' is the first id: id: column 1; text: column 2"
    assert said() == ["id: q#; text: question", bare]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,Art.-Nr.,Name,Kurz,Lang,text\n1,a,Kopf,eins,zwei,nie\n"),
        ("a.jsonl", '{"id": 1, "Art.-Nr.": "a", "Name": "Kopf", "Kurz": "eins", "Lang": "zwei", "text": "nie"}'),
    ],
)
def test_named_fields(tmp_path, said, name, content):
    names = {"id_field": "Art.-Nr.", "title_field": "name", "text_field": ["Lang", "Kurz"]}
    assert documents(write(tmp_path / name, content), **names) == {"a": "Kopf\nzwei\neins"}
    assert said() == ["id: artnr; title: name; text: lang + kurz; not searched: id, text"]


@pytest.mark.parametrize(
    ("name", "content", "names", "cause"),
    [
        ("a.csv", "id,text\na,b\n", {"title_field": "nmae"}, "no document has nmae; found id, text"),
        ("a.csv", "SKU,text\na,b\n", {"id_field": "key"}, "no id: found sku, text"),
        ("a.tsv", "a\tb\n", {"text_field": "b2"}, "not a header with b2"),
        ("a.jsonl", '{"id": 1, "title": "a", "text": "b"}', {"text_field": "txet"}, "no document has txet"),
        ("a.jsonl", '{"id": 1, "notes": "a"}', {}, "no text: found id, notes; .*--text-field"),
        ("a.txt", "eins\n", {"id_field": "id"}, "go with JSONL, TSV and CSV"),
        ("a.csv", "id,text\na,b\n", {"text_field": [3]}, "expected the name"),
    ],
)
def test_fields_that_are_not_there_are_refused(tmp_path, name, content, names, cause):
    with pytest.raises(InputError, match=cause):
        documents(write(tmp_path / name, content), **names)


@pytest.mark.parametrize("name", ["ids.csv", "ids.txt"])
@pytest.mark.parametrize(
    "content", ["Nr,id\n1,4\n2,5\n", "Nr;Doc ID\n1;4\n2;5\n", "id\ttext\n4\ta\n5\tb\n", "ID\n4\n5\n", "4\n\n5"]
)
def test_ids_to_delete(tmp_path, name, content):
    assert read_ids(write(tmp_path / name, content)) == ["4", "5"]


@pytest.mark.parametrize("content", ["1,4\n2,5\n", "Nr,SKU\n1,4\n", "id,docid\n1,4\n", "4\n2,5\n", "Liste\nid\n4\n"])
def test_ids_to_delete_are_never_guessed(tmp_path, content):
    with pytest.raises(InputError, match=r"2 columns may hold the ids|looks like the header"):
        read_ids(write(tmp_path / "ids.csv", content))


def test_ids_to_delete_under_a_named_column_or_with_commas(tmp_path):
    assert read_ids(write(tmp_path / "ids.csv", "id,SKU\n1,4\n"), id_field="SKU") == ["4"]
    assert read_ids(write(tmp_path / "ids.txt", "Paris,_Texas\nb\n")) == ["Paris,_Texas", "b"]


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("car\tAuto\tnoun\nrun\t\tverb\nred\trot\n", "word: column 1; translation: column 2; not read: column 3"),
        ("1\tcar\tAuto\n2\tred\trot\n", "word: column 2; translation: column 3; not read: column 1"),
        ("car\t0.9\tAuto\nred\t1\trot\n", "word: column 1; translation: column 3; not read: column 2"),
    ],
)
def test_a_glossary_without_a_header_has_one_column_of_translations(tmp_path, said, content, columns):
    assert read_dictionary(write(tmp_path / "a.tsv", content)) == [("car", "Auto"), ("red", "rot")]
    assert said()[-1].endswith(columns)


def test_a_glossary_that_starts_untranslated_keeps_its_columns(tmp_path):
    path = write(tmp_path / "a.tsv", "run\t\tverb\n" * 10 + "car\tAuto\tnoun\n" * 11)
    assert set(read_dictionary(path)) == {("car", "Auto")}


def test_a_run_tagged_like_a_column_keeps_its_first_line(tmp_path):
    assert read_run(write(tmp_path / "run", "1 Q0 a 1 2 rank\n1 Q0 b 2 1 rank\n")) == {"1": {"a": 2, "b": 1}}


def test_named_fields_from_index_to_update(tmp_path, cli, space):
    index, header = tmp_path / "index", "Nr,SKU,Name,Kurz,Lang\n"
    flags = ("--id-field", "SKU", "--title-field", "Name", "--text-field", "Kurz", "Lang")
    parts = write(tmp_path / "a.csv", header + "1,2,Hund,Katze,Mond\n2,1,Haus,Tür,Dach\n")
    outcome = cli("index", *flags, input=parts, language="de", space=space, index=index)
    assert outcome.code == 0 and "id: sku; title: name; text: kurz + lang; not searched: nr" in outcome.err

    new, gone = write(tmp_path / "b.csv", header + "1,3,Sonne,Stern,\n"), write(tmp_path / "c.csv", "Nr,SKU\n2,1\n")
    outcome = cli("update", *flags, index=index, input=new, delete_from=gone)
    assert "added 1, replaced 0 and deleted 1" in outcome.err
    with Searcher(index, "en") as searcher:
        assert (searcher.text("2"), searcher.text("3")) == ("Hund\nKatze\nMond", "Sonne\nStern")
