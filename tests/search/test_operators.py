"""Operators, filters and pages, on an index of two languages."""

import json
import pickle

import numpy as np
import pytest
from support import VECTORS, save_space

from clesearch import InputError, Searcher, build_index, update_index
from clesearch.documents.document import Document
from clesearch.search.operators import parse_operators

FILLER = "Brot und Milch. " * 15_000
GERMAN = {
    "next": "Hund Katze Haus",
    "turned": "Katze und der Hund",
    "apart": "Hund Wasser Katze",
    "dog": "Hund Baum",
    "cat": "Katze Stadt Fluss Buch Schule Sonne Tür Vogel Feuer",
}


@pytest.fixture(scope="module")
def documents():
    listed = [Document(docid, text, "", {"year": 2020 + n}, "de") for n, (docid, text) in enumerate(GERMAN.items())]
    listed += [Document(f"far{n}", "Mond Mond Wasser Pferd Pferd", language="de") for n in range(300)]
    listed.append(Document("near", "Mond Pferd " + "Baum Stadt " * 20, language="de"))
    listed.append(Document("book", FILLER + "Schnee und Brot.", "Buch", {"type": "pdf"}, "de", [0, 9, len(FILLER)]))
    english = {"en-next": "dog cat", "en-turned": "cat dog", "en-rest": "house water bread tree city river book"}
    return listed + [Document(docid, text, language="en") for docid, text in english.items()]


@pytest.fixture(scope="module")
def mixed(tmp_path_factory, documents):
    home = tmp_path_factory.mktemp("operators")
    # At right angles, so that no word is by chance a translation of another.
    vectors = {code: dict(zip(side, np.eye(len(side)), strict=True)) for code, side in VECTORS.items()}
    build_index(documents, home / "mixed", space=save_space(home / "space", vectors))
    return home / "mixed"


@pytest.fixture(scope="module", params=["hybrid", "psq"])
def searcher(request, mixed):
    with Searcher(mixed, "en", model=request.param) as opened:
        yield opened


@pytest.mark.parametrize(
    ("query", "operands"),
    [
        ('"hard disk" -usb +ssd', [("hard disk", False), ("usb", True), ("ssd", False)]),
        ("a -„b c“ «d» 硬盘「分区」", [("b c", True), ("d", False), ("分区", False)]),
        ('e-mail c++ 5" or 3" disks - --force "open', []),
    ],
)
def test_parsing(query, operands):
    assert parse_operators(query).operands == operands


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('"dog cat"', {"next", "turned", "en-next"}),
        ("cat +tree +dog", {"dog"}),
        ("+dog -cat", {"dog"}),
        ('+dog -"dog cat"', {"apart", "dog", "en-turned"}),
        ("dog +quux", set()),
    ],
)
def test_operators_across_languages(searcher, query, expected):
    assert {hit.docid for hit in searcher.search(query, 1000, operators=True)} == expected


def test_exclusion_holds_for_dense_hits_and_only_on_request(searcher):
    with_cat = {"next", "turned", "apart", "cat", "en-next", "en-turned"}
    found = [hit.docid for hit in searcher.search("dog -cat", 1000, operators=True)]
    assert found[0] == "dog" and not with_cat.intersection(found)
    assert searcher.search("dog -cat") == searcher.search("dog cat")
    assert searcher.search("dog -quux", operators=True) == searcher.search("dog")
    with pytest.raises(InputError, match="only excludes"):
        searcher.search("-cat", operators=True)


def test_phrase_is_found_below_the_depth(searcher):
    assert [hit.docid for hit in searcher.search('"moon horse"', 1, operators=True)] == ["near"]


def test_filters(searcher):
    assert {hit.language for hit in searcher.search("dog", filters=["language=en"])} == {"en"}
    found = searcher.batch_search(["dog cat"], ["1"], filters=["year>=2023"])["1"]
    assert {hit.docid: hit.fields["year"] for hit in found} == {"dog": 2023, "cat": 2024}
    with pytest.raises(InputError, match="'yaer'"):
        searcher.search("dog", filters=["yaer=2020"])


def test_hit_keeps_what_it_has_read_and_searcher_sees_an_update(tmp_path, documents, space):
    build_index(documents[:5] + documents[-3:], tmp_path / "i", space=space)
    with Searcher(tmp_path / "i", "en", prefix_ids=True) as opened:
        read, unread = opened.search("+dog +tree", operators=True)[0], opened.search("cat")[0]
        assert (read.docid, read.text) == ("i:dog", "Hund Baum") and opened.is_current()
        update_index(tmp_path / "i", delete=["en-rest"])
        assert not opened.is_current()
    assert pickle.loads(pickle.dumps(read)).fields == {"year": 2023}
    with pytest.raises(ValueError, match="closed"):
        _ = unread.title


def test_command(cli, mixed):
    line = cli("search", index=mixed, query="snow bread", hits=1, filter="type=pdf").out
    assert "\tBuch (p. " in line and line.endswith("Schnee und Brot.\n")
    assert "\tBuch (p. 3): …" in cli("search", index=mixed, query="snow", hits=1, filter="type=pdf").out
    whole = json.loads(cli("search", index=mixed, query='"dog cat"', json=True).out)
    second = json.loads(cli("search", index=mixed, query='"dog cat"', json=True, hits=1, offset=1).out)
    assert second["hits"] == whole["hits"][1:2] and second["has_more"] and not whole["has_more"]
    assert whole["facets"]["language"] == {"de": 307, "en": 3}
    assert cli("search", index=mixed, query="dog -cat", model="tbt-qt").refused("operators")
