"""What each format version stored opens whole in this one. The folders under `stored/` are never written again.

`stored/1` holds the planted space and collection of `support.py`, indexed with compressed shortlists, searched with
`hybrid`, updated with one new document and one deleted, and searched with `ensemble`.
"""

import json
import shutil
from contextlib import closing

import pytest
from support import DOCUMENTS, GERMAN, ROOT, VECTORS, scores, snapshot, write

from clesearch import Document, Searcher, build_index, open_space, update_index
from clesearch.index.local import LocalIndex
from clesearch.index.store import Index
from clesearch.support.checksums.files import sampled_checksum
from clesearch.text.languages import LANGUAGES

TEXTS = {docid: text for docid, text in DOCUMENTS.items() if docid != "d0"} | {"new": "Ein Welpe im Schnee"}


@pytest.fixture(params=["1"])
def stored(request, tmp_path):
    return shutil.copytree(ROOT / "tests" / "stored" / request.param, tmp_path / "stored")


def test_space_has_all_its_vectors(stored):
    for code, vectors in VECTORS.items():
        side = open_space(stored / "space").vocabulary(LANGUAGES[code])
        assert side.words == list(vectors) and side.matrix.tolist() == [row.tolist() for row in vectors.values()]


def test_index_has_all_its_documents_and_needs_nothing_built_again(stored):
    before = snapshot(stored)
    with Searcher(stored / "index", "en", depth=20) as searcher:
        assert searcher.num_docs == len(TEXTS) and {docid: searcher.text(docid) for docid in TEXTS} == TEXTS
        assert searcher.search("Welpe snow")[0].docid == "new"
    assert snapshot(stored).items() >= before.items()


def test_read_only_index_ranks_the_same_and_is_left_as_it_is(stored, cli, monkeypatch):
    before = snapshot(stored)
    with monkeypatch.context() as patch:
        patch.setattr(Index, "is_writable", False)
        found = scores(stored / "index", "puppy snow")
        assert cli("verify", index=stored / "index").code == 0
    assert snapshot(stored) == before
    assert found == scores(stored / "index", "puppy snow") != {}


@pytest.mark.parametrize("model", ["tbt-qt", "agg-idf", "psq"])
def test_every_word_finds_its_documents(stored, model):
    for word, translation in list(GERMAN.items())[:6]:
        best = next(iter(scores(stored / "index", word, model=model)))
        assert translation in TEXTS[best].split()


def test_verify_finds_nothing_to_mend(stored, cli):
    before = snapshot(stored)
    assert cli("verify", index=stored / "index") == (0, "", f"{stored / 'index'} is sound\n")
    assert snapshot(stored) == before


def test_mended_index_has_a_manifest_that_lists_only_what_is_there(stored):
    index = stored / "index"
    (index / "dense/indexed/centred/vectors.npy").write_bytes(b"damaged")
    assert next(iter(scores(index, "puppy snow"))) == "new"
    manifest = json.loads((index / "manifest.json").read_text())
    listed = manifest["checksums"]
    assert manifest["format"] == 1
    assert "corpus/words" in listed and listed == {name: sampled_checksum(index / name) for name in listed}


def test_index_can_be_updated_and_its_space_indexed_with(stored, collection):
    assert update_index(stored / "index", {"newer": "Xylofon"}, ["new"]).documents == len(TEXTS)
    assert list(scores(stored / "index", "xylofon")) == ["newer"]
    assert build_index(collection, stored / "other", "de", space=stored / "space") == len(DOCUMENTS)


def test_sync_reads_everything_once_and_the_index_takes_titles_and_fields(stored):
    records = [{"id": docid, "contents": text} for docid, text in TEXTS.items() if docid != "new"]
    records.append({"id": "titled", "title": "Welpe", "text": "im Schnee", "year": 2020})
    path = write(stored / "folder" / "all.jsonl", "\n".join(map(json.dumps, records)))
    assert update_index(stored / "index", path.parent, sync=True) == (1, 0, 1, len(TEXTS))
    with closing(LocalIndex(stored / "index")) as index:
        assert index.stored("titled") == Document("titled", "im Schnee", "Welpe", {"year": 2020}, "de")
