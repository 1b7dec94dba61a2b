"""Files that are broken, ambiguous or not what their name says."""

import gzip

import pytest
from support import write

from clesearch import InputError
from clesearch.experiment.config import read_config
from clesearch.formats import json_objects, lines
from clesearch.formats.collection import read_collection
from clesearch.formats.dictionary import read_dictionary
from clesearch.formats.qrels import read_qrels
from clesearch.formats.runs import read_run
from clesearch.formats.topics import read_topics
from clesearch.space.vectors import load_vectors

PAGE = "\n<!DOCTYPE html>\n<html><body>Not Found</body></html>\n"
PAIR = '[[pair]]\nsource = "en"\ntarget = "de"\n'


def documents(path):
    return list(read_collection(path))


def vectors(path):
    return load_vectors(path, "de")


def config(path):
    return read_config(path, {})


@pytest.mark.parametrize(
    ("read", "name", "content", "message"),
    [
        (documents, "a.csv", "Report,\nid,text\na,b\n", "2: this looks like the header"),
        *(
            (read, "a.csv", f"{header}\nd1,Hund\nd2,Katze\n", "1: may be a header or a record; if a header, call")
            for read in (documents, read_topics)
            for header in ("ID,Idaho", "text,SKU", "Номер,Текст запроса", "id,year,notes", "Spalte1,Spalte2", "0,1")
        ),
        (documents, "a.csv", "id,text,Text\na,b,c\n", "1: two columns are called text"),
        (documents, "a.csv", "Nr,SKU,text\n1,a,c\n", "1: no id: found nr, sku, text; .*--id-field"),
        (documents, "a.csv", "id,text,\na,b, c\n", "2: 3 columns, but the header has 2"),
        (documents, "a.csv", "a,b\nc,d, e\n", "2: 3 columns.*quote"),
        (documents, "a.csv", "sep=;\na;b\n;c\n", "3: the id is empty"),
        (documents, "a.tsv", 'a\t"b\nc\td\ne"\n', "3: one column"),
        (documents, "a.tsv", "a\u200b\tb\n", "1: .*invisible"),
        (documents, "a.tsv", "a" * 1001 + "\tb\n", "1: .*limit of 1,000"),
        (documents, "a.json", '[\n{"id": 1, "text": "a"},\n\n{"id": 1, "text": "b"}]', "4: the id '1' is repeated"),
        (documents, "a.json", '[\n{"id": 1, "text": "a"},\n{"id": 2, "te', "3: not valid JSON"),
        (documents, "a.json", '{"error": "Not Found"}', "1: no id"),
        (documents, "a.json", "[" * 100_000, "1: .*nested too deeply"),
        (documents, "a.jsonl", '{"id": 1, \n{"id": 2, "text": "a"}\n', "1: not valid JSON"),
        (documents, "a.jsonl", '{"id": 1, "text": "a"}\n{"id": 2, "text": "a"} {}\n', "2: .*extra data"),
        *((documents, "a.jsonl", f'{{"id": {id}, "text": "a"}}', "1: no id") for id in ("1e22", "1.5", "true", "null")),
        (read_topics, "a.json", '{"1": {"title": "a"},\n"1": {"title": "b"}}', "2: the id '1' is repeated"),
        (read_topics, "a.tsv", "é\ta\ne\u0301\tb\n", "2: the id 'é' is repeated"),
        (read_topics, "a.tsv", "1\ta\n2\tHäuser\n".encode("latin-1"), "2: not utf-8 .*--encoding"),
        (read_topics, "a.tsv", "1\ta\n".encode("utf-16"), "1: not utf-8 .*--encoding"),
        (read_qrels, "a.txt", "1 0 a 0.5\n", "1: the grade '0.5' is not a whole number"),
        (read_qrels, "a.txt", "1 0 1 20240101\n", "1: the grade 20240101 is beyond"),
        (read_qrels, "a.txt", "1 Q0 a 1 2 x\n", "1: 6 columns"),
        (read_qrels, "a.csv", "qid,docid,rel\n1,a b,1\n", "2: .*whitespace"),
        (read_run, "a.txt", "1 Q0 7 1 2 x\n1 Q0 8", "2: 3 columns"),
        (read_run, "a.txt", "1 Q0 a 1 2,5 x\n", "1: '2,5' is not a finite score"),
        (read_dictionary, "a.txt", "This is no dictionary.\nIt is prose.\n", "1: .*cannot use 2 of 2 lines"),
        (read_dictionary, "a.csv", "en,de,fr\ndog,Hund,chien\n", "1: the header names 3 languages"),
        (read_dictionary, "a.csv", "My,words\nsource,target\ndog,Hund\n", "2: this looks like the header"),
        (vectors, "a.vec", "2 99999999999\na 1 2\n", "1: not a vector file"),
        (vectors, "a.vec", "a 1 2\nb 1 1e99\n", "2: .*not finite"),
        (config, "a.toml", PAIR + 'topics = "C:\\Users\\topics.tsv"\n', "4: not valid TOML.*single quotes"),
        (config, "a.toml", "title = “a”\n" + PAIR, "1: not valid TOML.*straight"),
        (config, "a.toml", PAIR + "topics = [\n", "4: not valid TOML"),
        (config, "a.toml", PAIR + 'topic_fields = "a"\ntopic-fields = "b"\n', " topic-fields is set twice"),
        (config, "a.toml", "variables = 3\n" + PAIR, " write the variables under"),
        (config, "a.toml", "", " names no language pair"),
        (documents, "a.txt", '<?xml version="1.0"?>\n<Error><Code>AccessDenied</Code></Error>', "1: holds a web page"),
        (documents, "a.txt", "404: Not Found", "1: .*failed download"),
        (documents, "a.txt", "version https://git-lfs.github.com/spec/v1\n", "1: is a Git LFS pointer"),
        (documents, "a.csv", b"PK\x03\x04\x14\0", "1: .*save it as CSV"),
        (documents, "a.txt", "%PDF-1.7\n", "1: is a PDF"),
    ],
    ids=lambda value: ascii(value)[:30] if isinstance(value, str | bytes) else None,
)
def test_fault_names_file_line_and_cause(tmp_path, read, name, content, message):
    with pytest.raises(InputError, match=f"{name}:{message}"):
        read(write(tmp_path / name, content))


def test_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_LENGTH", 30)
    monkeypatch.setattr(json_objects, "MAX_JSON_LENGTH", 30)
    with pytest.raises(InputError, match=r":2: .*limit of 30"):
        documents(write(tmp_path / "a.tsv", "a\tb\nc\t" + "d" * 30))
    with pytest.raises(InputError, match=r":3: JSON is limited to 30"):
        documents(write(tmp_path / "a.json", "[\n" + '{"id": 1, "text": "a"},\n' * 9))


@pytest.mark.parametrize(
    ("content", "suffix", "cause"),
    [
        (PAGE, "", ":1: holds a web page"),
        (PAGE, ".gz", ":1: holds a web page"),
        (bytes(range(256)), "", ":1: not "),
        (gzip.compress(b"1 0 a 1\n")[:-12], ".gz", ": the compressed data is cut short"),
    ],
    ids=["page", "page-as-gz", "binary", "cut"],
)
def test_every_command_refuses_what_is_not_data(tmp_path, cli, index, space, content, suffix, cause):
    qrels, run = write(tmp_path / "qrels", "1 0 a 1\n"), write(tmp_path / "run", "1 Q0 a 1 1 x\n")
    output = tmp_path / "output"

    def bad(name):
        return write(tmp_path / f"bad.{name}{suffix}", content)

    languages = {"source_language": "en", "target_language": "de"}
    outcomes = [
        *(
            cli("index", input=bad(name), language="de", space=space, index=output)
            for name in ("jsonl", "tsv", "csv", "txt", "sgml")
        ),
        cli("search", index=index, topics=bad("xml"), topic_language="en", output=output),
        cli("search", index=index, query="dog", topic_language="en", glossary=bad("txt")),
        cli("eval", qrels=bad("txt"), run=run),
        cli("eval", qrels=qrels, run=bad("txt")),
        cli("eval", space=space, dictionary=bad("txt"), **languages),
        cli("align", source_vectors=bad("vec"), target_vectors=bad("vec"), output=output, **languages),
        cli("experiment", bad("toml")),
    ]
    assert [outcome for outcome in outcomes if not outcome.refused("bad.", suffix + cause)] == []
    assert not output.exists()
