import json
import sys
from pathlib import Path

import pytest
from support import modules_loaded_by, write

from clesearch import InputError
from clesearch.formats.collection import read_collection
from clesearch.formats.datasets import check_dataset, is_dataset
from clesearch.formats.qrels import read_qrels
from clesearch.formats.topics import read_topics


@pytest.fixture(scope="module", autouse=True)
def library(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IR_DATASETS_HOME", str(tmp_path_factory.mktemp("ir_datasets")))
        module = pytest.importorskip("ir_datasets")
        patch.setattr(module.util.Download, "path", lambda *_, **__: pytest.fail("a download was started"))
        yield module


@pytest.fixture
def register(library, tmp_path):
    def add(**files):
        name = f"local/{tmp_path.name}"
        paths = {part: str(write(tmp_path / part, content)) for part, content in files.items()}
        library.registry.register(name, library.create_dataset(**paths))
        return name

    return add


@pytest.mark.parametrize("prefix", ["irds:", ""])
def test_all_three_parts(register, prefix):
    source = prefix + register(docs_tsv="007\tHäuser\n", queries_tsv="C041\thouses\n", qrels_trec="C041 0 007 2\n")
    assert is_dataset(source) and is_dataset(Path(source))
    assert list(read_collection(source)) == [("007", "Häuser")]
    assert read_topics(source) == {"C041": "houses"}
    assert read_qrels(source) == {"C041": {"007": 2}}


def test_neuclir_layout(library, tmp_path):
    from ir_datasets.formats import extracted_cc as cc

    def local(name, value):
        return library.util.LocalDownload(write(tmp_path / name, json.dumps(value)))

    versions = [
        {"lang": lang, "source": source, "topic_title": t, "topic_description": d, "topic_narrative": n}
        for lang, source, (t, d, n) in [("eng", "", "tdn"), ("rus", "human translation", "абв"), ("rus", "", "xxx")]
    ]
    topics = local("topics", {"topic_id": "3", "topics": versions})
    documents = local("docs", {"id": "a", "title": "дом", "text": "сад", "url": "x", "time": "x", "cc_file": "x"})
    queries = cc.ExctractedCCQueries(topics, "ru", filter_lwq=False, cls=cc.ExctractedCCNoReportQuery)
    library.registry.register("local/neuclir", library.Dataset(cc.ExctractedCCDocs(documents, "ru"), queries))
    assert list(read_collection("local/neuclir")) == [("a", "дом сад")]
    assert read_topics("local/neuclir") == read_topics("local/neuclir", language="en") == {"3": "t\nd"}
    assert read_topics("local/neuclir", fields=["narr"]) == {"3": "n"}
    assert read_topics("local/neuclir", language="ru") == {"3": "а\nб"}
    with pytest.raises(InputError, match="no translation into 'de'"):
        read_topics("local/neuclir", language="de")


@pytest.mark.parametrize("name", ["neuclir/1/ru/trec-2022", "hc4/fa/test", "clirmatrix/de/bi139-base/en/dev"])
def test_real_ids_are_checked_without_downloading(name):
    assert is_dataset(name)
    for part in ("docs", "queries", "qrels"):
        check_dataset(name, part)
    with pytest.raises(InputError, match="has no topics"):
        check_dataset("/".join(name.split("/")[:2]), "queries")


@pytest.mark.parametrize(("content", "cause"), [("a\tx\na\ty\n", ":2: .*repeated"), ("a b\tx\n", ":1: .*whitespace")])
def test_ids_are_checked(register, content, cause):
    name = register(docs_tsv=content, queries_tsv=content)
    for read in (read_collection, read_topics):
        with pytest.raises(InputError, match=cause):
            list(read(name))


def test_missing_part_file_and_id(register, tmp_path):
    name = register(queries_tsv="1\tx\n")
    with pytest.raises(InputError, match="has no judgments"):
        check_dataset(name, "qrels")
    (tmp_path / "queries_tsv").unlink()
    with pytest.raises(InputError, match="cannot supply"):
        read_topics(name)
    with pytest.raises(InputError, match="no such id"):
        read_collection("irds:local/unknown")
    assert not is_dataset("local/unknown")


@pytest.mark.parametrize("source", ["irds:hc4/ru/dev", "hc4/ru/dev"])
@pytest.mark.parametrize("read", [read_collection, read_topics, read_qrels])
def test_missing_library(monkeypatch, read, source):
    monkeypatch.setitem(sys.modules, "ir_datasets", None)
    with pytest.raises(InputError, match=r'pip install "ir-datasets'):
        read(source)


def test_path_wins_over_id(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "hc4/ru/dev", "1\tx\n")
    assert read_topics("hc4/ru/dev") == {"1": "x"}


def test_paths_and_file_names_do_not_load_the_library():
    code = "from clesearch.formats.datasets import is_dataset as f; assert not any(map(f, ['.', 'a/b.tsv', '/a/b']))"
    assert "ir_datasets" not in modules_loaded_by(code)
