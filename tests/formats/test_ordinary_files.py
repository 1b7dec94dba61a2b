"""Files as spreadsheets, pandas and other tools save them."""

import json
import logging
import os
import subprocess
import sys
from unicodedata import normalize

import pytest
from support import run_lines, write

from clesearch.formats.collection import read_collection
from clesearch.formats.dictionary import read_dictionary
from clesearch.formats.qrels import read_qrels
from clesearch.formats.runs import read_run
from clesearch.formats.topics import read_topics
from clesearch.space.vectors import load_vectors

TEXTS = {"007": "alt, grau; leer", "Tür-2": "Haus"}
OBJECTS = [{"id": key, "text": text} for key, text in TEXTS.items()]
RECORDS = {
    "semicolons.csv": '007;"alt, grau; leer"\nTür-2;Haus\n',
    "tabs.csv": "007\talt, grau; leer\nTür-2\tHaus\n",
    "declared.CSV": "\ufeffsep=|\r\nID|Text\r\n007|alt, grau; leer\r\nTür-2|Haus\r\n",
    "margins.csv": ',,,\n,007,"alt, grau; leer",\n,,,\n,Tür-2,Haus,\n',
    "margins.tsv": "\t\t\n\tid\t\ttext\t\n\t007\t\talt, grau; leer\n\t\t\n\tTür-2\t\tHaus\t\n",
    "pandas.csv": ',id,text\n0,007,"alt, grau; leer"\n1,Tür-2,Haus\n',
    "pandas-index.csv": ',text\n007,"alt, grau; leer"\nTür-2,Haus\n',
    "own-text-name.tsv": "# id\tabstract\n007\talt, grau; leer\nTür-2\tHaus\n",
    "own-id-name.tsv": "Article ID\tText\n007\talt, grau; leer\nTür-2\tHaus\n",
    "joined.tsv": "\ufeffid\ttext\n007\talt, grau; leer\n\ufeffid\ttext\nTür-2\tHaus\n",
    "quoted.tsv": '"id"\t"text"\n"007"\t"alt, grau; leer"\n""\t""\n"Tür-2"\t"Haus"\n',
    "decomposed.tsv": normalize("NFD", "007\talt, grau; leer\nTür-2\tHaus\n"),
    "array.json": json.dumps(OBJECTS),
    "indented.json": json.dumps(OBJECTS, indent=2),
    "jq.jsonl": "\n".join(json.dumps(item, indent=2) for item in OBJECTS),
    "pyserini.json": json.dumps({key: {"title": text} for key, text in TEXTS.items()}, indent=1),
    "mapping.json": json.dumps(TEXTS),
    "capitals.jsonl": "\n".join(json.dumps({"_id": {}, "ID": key, "Text": text}) for key, text in TEXTS.items()),
}


@pytest.mark.parametrize("name", RECORDS)
def test_collections_and_topics(tmp_path, name):
    path = write(tmp_path / name, RECORDS[name])
    assert list(read_collection(path)) == list(read_topics(path).items()) == list(TEXTS.items())


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", "Doc ID,Year,Title,Text\na,1999,Kopf,Rumpf\n", {"a": "Kopf\nRumpf"}),
        ("a.tsv", 'a\t"eins\n\n""zwei"""\nb\t"drei\tvier"\n', {"a": 'eins\n\n"zwei"', "b": "drei\tvier"}),
        ("a.tsv", 'id\ttitle\ttext\na\t"1\n2"\t"3\n4"\nb\t"5\t6"\n', {"a": "1\n2\n3\n4", "b": '"5\n6"'}),
        ("a.tsv", 'a\t"Ja", sagt er\nb\t"nie\nc\t12"\n', {"a": '"Ja", sagt er', "b": '"nie', "c": '12"'}),
        ("a.jsonl", '{"docid": "1#0", "title": "Kopf", "text": "Rumpf"}', {"1#0": "Kopf\nRumpf"}),
        ("a.jsonl", '{"id": 1, "contents": null}\n{"id": 2.0, "text": NaN}', {"1": "", "2": ""}),
        ("a.jsonl", '{"id": 1, "contents": "", "text": "a"}\n{"id": 2, "text": "\\ud83d"}', {"1": "a", "2": "\ufffd"}),
        *(
            ("a.jsonl", f'{{"id": {big}, "text": "a"}}\n{{"id": 1, "text": "b"}}', {str(big): "a", "1": "b"})
            for big in (2**53 + 1, 2**64 + 1, 10**400)
        ),
        ("a.sgml", "\ufeff<doc><docno>Tu\u0308r</docno><text>a</text></doc>", {"Tür": "a"}),
    ],
)
def test_documents(tmp_path, name, content, expected):
    assert dict(read_collection(write(tmp_path / name, content))) == expected


def test_line_ids_have_composed_file_names(tmp_path):
    write(tmp_path / "Tu\u0308r.txt", "eins\n")
    assert dict(read_collection(tmp_path)) == {"T%C3%BCr.txt:1": "eins"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("qrels.csv", "007,0,Tür,2\n007,0,b,0\n"),
        ("qrels.txt", "007;Tür;2\n007;b;0\n"),
        ("qrels.csv", "sep=;\nRelevance;Doc ID;Query ID;Notes;\n2.0;Tür;007;a b;\n;;;;\n0.0;b;007;;\n"),
        ("qrels.csv", ",qid,docno,label\n0,007,Tür,2\n1,007,b,0\n"),
        ("qrels.tsv", '"query-id"\t"corpus-id"\t"score"\n"007"\t"Tür"\t"2"\n"007"\t"b"\t"0"\n'),
        ("qrels.txt", "# topic iteration docno relevance\n007 0\tTu\u0308r  2\n007\t0\tb\t0\t\n"),
        ("qrels.txt", "thema dokument rel\n007 Tür 2\n007 b 0\n"),
    ],
)
def test_judgments(tmp_path, name, content):
    assert read_qrels(write(tmp_path / name, content)) == {"007": {"Tür": 2, "b": 0}}


@pytest.mark.parametrize(
    "content", ["qid,docno,rank,score\n007,Tür,0,2.5\n007,b,1,-1\n", "007\tQ0\tTu\u0308r\t1\t2.5\tx\n007 Q0 b 2 -1 x"]
)
def test_runs(tmp_path, content):
    assert read_run(write(tmp_path / "run", content)) == {"007": {"Tür": 2.5, "b": -1}}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Dog,Hund\nDog,Köter\nice cream,Eis\n"),
        ("a.csv", "English;German;Notes\nDog;Hund, Köter;x\n;;\nice cream;Eis;\n"),
        ("a.txt", "en\tde\nDog\tHund; Köter\nice\xa0cream \t Eis\t-1e-3\n"),
        ("a.tsv", "Target 1\tSource\tNotes\tTarget 2\nHund\tDog\tx\tKöter\nEis\tice cream\n"),
        ("a.tsv", '\t"Dog"\t"Hund, Köter"\t"noun"\n\t"ice\ncream"\t"Eis"\t\n'),
        ("a.txt", "Dog Hund 0.9\nDog  Köter\nice cream\tEis\n"),
    ],
)
def test_dictionaries(tmp_path, caplog, name, content):
    assert read_dictionary(write(tmp_path / name, content)) == [("Dog", "Hund"), ("Dog", "Köter"), ("ice cream", "Eis")]
    assert all(record.levelno < logging.WARNING for record in caplog.records)


@pytest.mark.parametrize(
    "pair", [("in", "im"), ("to", "zu"), ("German", "deutsch"), ('"', "„"), ("1", "1"), (",", ",")]
)
@pytest.mark.parametrize("gap", ["\t", " "])
def test_first_pair_is_not_taken_for_a_header_or_markup(tmp_path, pair, gap):
    assert read_dictionary(write(tmp_path / "a.txt", f"{gap.join(pair)}\ndog{gap}Hund\n")) == [pair, ("dog", "Hund")]


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("", {"intro": "Einleitung", "d1": "Hund"}),
        ("", {"stop": "the and of", "2": "dog"}),
        ("", {"Intro": "Der Hund bellt.", "d1": "Hund"}),
        ("", {"Hund": "Tier", "Rose": "Blume", "B12": "Vitamin"}),
        ("", {"ID": "Idaho ist ein Bundesstaat im Nordwesten der USA.", "TX": "Texas"}),
        ("", {"README": "Allgemeine Hinweise", "kap1": "Erstes Kapitel"}),
        ("", {"q1": "question", "7": "text"}),
        ("", {"text": "Hier geht es um Texte", "summary": "Kurz"}),
        ("id\ttext\n", {"Nummer": "Inhalt", "d1": "Hund"}),
    ],
)
def test_first_record_is_not_taken_for_a_header(tmp_path, header, rows):
    path = write(tmp_path / "a.tsv", header + "".join(f"{key}\t{text}\n" for key, text in rows.items()))
    assert dict(read_collection(path)) == read_topics(path) == rows


@pytest.mark.parametrize(
    "header", ["Nr.;Text", "Nummer;Inhalt", "№;Текст", "ID;Beschreibung", "SKU;description", "slug;text"]
)
def test_of_two_columns_only_the_text_needs_a_known_name(tmp_path, header):
    path = write(tmp_path / "a.csv", f"{header}\n1;Hund\n2;Katze\n")
    assert dict(read_collection(path)) == read_topics(path) == {"1": "Hund", "2": "Katze"}


def test_skipped_pairs_are_counted_in_one_message(tmp_path, caplog):
    path = write(tmp_path / "a.txt", "dog\tHund\nice cream Eis\ncat\t\nsun\tSonne\n")
    assert read_dictionary(path) == [("dog", "Hund"), ("sun", "Sonne")]
    reasons = "1 with a phrase but no tab, 1 with an empty side"
    assert caplog.messages == [f"{path}: skipped 2 of 4 lines ({reasons}), the first on line 2"]


@pytest.mark.parametrize("first", ["new york", "a\xa0b", "\xa0", " ", "\t", "\u2028"])
def test_skipped_vectors_are_counted_in_one_message(tmp_path, caplog, first):
    rows = f"{first} 0.5 9 \nTu\u0308r 1 2 \ntür 9 9 \nnull 0 0 \n1999 3 4 \n".encode() + b"\xc3 9 9 \n"
    vectors = load_vectors(path := write(tmp_path / "no header.vec", rows), "DE")
    assert (vectors.words, vectors.matrix.tolist()) == (["tür", "1999"], [[1, 2], [3, 4]])
    reasons = "1 with whitespace, 1 repeated, 1 with a zero vector, 1 not UTF-8"
    assert caplog.messages == [f"{path}: skipped 4 of 6 words ({reasons})"]


def test_spreadsheets_from_index_to_score(tmp_path, cli, space):
    folder = tmp_path / "Meine Übung"
    documents = write(folder / "Docs.CSV", normalize("NFD", "\ufeffDoc ID;Text\r\nTür-1;Tür, Tür\r\nb;Hund\r\n"))
    topics = write(folder / "topics.json", '{"007": {"title": "door"}, "8": {"title": null}}')
    qrels = write(folder / "qrels.csv", "Query ID,Doc ID,Grade\n007,Tür-1,1.0\n8,b,1.0\n")
    index, run = folder / "index", folder / "run.txt"
    assert cli("index", input=documents, language="de-AT", space=space, index=index).code == 0
    assert cli("search", index=index, topics=topics, topic_language="ENG", model="tbt-qt", output=run).code == 0
    assert {topic: hits[0][0] for topic, hits in run_lines(run).items()} == {"007": "Tür-1"}
    assert cli("eval", qrels=qrels, run=run, measure="map").out.split() == ["map", "all", "0.5000"]


def test_locale_changes_nothing(tmp_path):
    write(tmp_path / "Tür.txt", "Häuser\n")
    code = "import sys; from clesearch.formats.collection import *; print(ascii(dict(read_collection(sys.argv[1]))))"
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    out = subprocess.check_output([sys.executable, "-c", code, tmp_path], env=ascii_locale, text=True)
    assert out.strip() == ascii({"T%C3%BCr.txt:1": "Häuser"})
