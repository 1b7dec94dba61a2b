"""Switching a component off takes away what it is for."""

import pytest
from support import scores, write_jsonl

from clesearch import build_index
from clesearch.search.models import COMPONENTS

SHORT = {
    "dog": "hund",
    "puppy": "welpe",
    "compound": "pferdewasser",
    "horse": "pferd",
    "water": "wasser",
    "name": "gorbatschow",
    "adjacent": "baum baum mond schnee baum baum",
    "parted": "baum baum mond baum schnee baum",
}
FILLER = "milch " * 150
LONG = {
    "together": f"{FILLER} katze brot brot brot vogel {FILLER} {FILLER}",
    "apart": f"{FILLER} katze brot {FILLER} brot brot vogel {FILLER}",
}

FOUND_BY = {"alternatives": ("dog", "puppy"), "compounds": ("water", "compound"), "spelling": ("gorbachov", "name")}
"""A query, and a document that only this component finds."""
PREFERRED_BY = {
    "alignment": ("moon snow", "adjacent", "parted"),
    "order": ("moon snow", "adjacent", "parted"),
    "passages": ("cat bird", "together", "apart"),
}
"""A query, and a better and a worse document with the same words."""


@pytest.fixture
def index(tmp_path, space, component):
    documents = LONG if component == "passages" else SHORT
    build_index(write_jsonl(tmp_path / "docs.jsonl", documents), tmp_path / "index", "de", space=space)
    return tmp_path / "index"


def test_every_component_is_tested():
    assert {*FOUND_BY, *PREFERRED_BY} == set(COMPONENTS)


@pytest.mark.parametrize("component", FOUND_BY)
def test_document_is_no_longer_found(index, component):
    query, docid = FOUND_BY[component]
    assert docid in scores(index, query, model="psq")
    assert docid not in scores(index, query, model="psq", without=[component])


@pytest.mark.parametrize("component", PREFERRED_BY)
def test_documents_are_no_longer_told_apart(index, component):
    query, better, worse = PREFERRED_BY[component]
    with_it, without_it = scores(index, query), scores(index, query, without=[component])
    assert with_it[better] > with_it[worse] + 0.2
    assert without_it[better] == pytest.approx(without_it[worse], abs=0.05)


@pytest.mark.parametrize("component", COMPONENTS)
def test_flag_reaches_the_default_model(index, cli, component):
    flags = {"index": index, "query": (FOUND_BY | PREFERRED_BY)[component][0], "topic_language": "en"}
    switched_off = cli("search", without=component, **flags)
    assert switched_off.code == 0
    assert switched_off.out != cli("search", **flags).out
