"""`stored/2` holds the planted space, and an index of the documents below in two shards. It is never written again."""

import shutil
from contextlib import closing

import pytest
from support import ROOT, scores, snapshot

from clesearch import Document, update_index
from clesearch.index.collection import shard_folders
from clesearch.index.local import LocalIndex

DOCUMENTS = [
    Document("hund", "hund katze haus wasser", "hund", {"year": 2020, "tags": ["tier"]}, "de"),
    Document("mond", "mond pferd schnee\nfeuer brot", "Der Mond", {"year": 2023}, "de", (0, 18)),
    Document("baum", "baum stadt fluss", language="de"),
    Document("dog", "dog bird tree", "The dog", {"year": 2021}, "en"),
    Document("book", "book school milk", "A book", {"year": 2019}, "en"),
]


@pytest.fixture
def index(tmp_path):
    return shutil.copytree(ROOT / "tests" / "stored" / "2", tmp_path / "stored") / "index"


def documents_in(index):
    documents = []
    for folder in shard_folders(index):
        with closing(LocalIndex(folder)) as shard:
            documents += map(shard.stored, shard.documents.docids)
    return documents


def test_index_opens_whole_and_needs_no_mending(index, cli):
    before = snapshot(index)
    assert documents_in(index) == DOCUMENTS
    assert cli("verify", index=index) == (0, "", f"{index} is sound\n") and snapshot(index) == before
    assert set(list(scores(index, "dog"))[:2]) == {"hund", "dog"}


def test_update_keeps_titles_and_fields(index):
    new = Document("cat", "cat milk", "A cat", {"year": 2024}, "en")
    assert update_index(index, [new], ["baum"]) == (1, 0, 1, 5)
    assert {document.id: document for document in documents_in(index)} == {
        document.id: document for document in [*DOCUMENTS, new] if document.id != "baum"
    }
