"""Words as people write them, in the default space. Each case has a query, and the document that must come first."""

import json
from itertools import islice
from pathlib import Path

import pytest
from support import DATA, needs_data, write_jsonl

from clesearch import Searcher, build_index
from clesearch.formats.lines import open_bytes
from clesearch.index import centred
from clesearch.space.sources import open_space

CASES = [json.loads(line) for line in Path(__file__).with_name("words.jsonl").read_text("utf-8").splitlines()]
EUROPARL_LANGUAGES, SENTENCES = ("de", "en"), 400
FEW_FREQUENT_WORDS = 500
"""For query languages with few cases, whose frequent words would take most of the time."""

FAILING_ALONE = set()
FAILING_AMONG_SENTENCES = {"german-spellings en-de: cheese"}


def name_of(case):
    return f"{case['kind']} {case['query_language']}-{case['language']}: {case['query']}"


def sentences(language):
    with open_bytes(DATA / "europarl" / f"docs.{language}.jsonl.gz") as lines:
        return {f"e{number}": json.loads(line)["contents"] for number, line in enumerate(islice(lines, SENTENCES))}


@pytest.fixture
def failures(tmp_path):
    """Gives the names of the cases that fail. `others` has more documents, by language."""
    space, indexes = open_space(), {}

    def index_of(documents, language):
        key = json.dumps([documents, language])
        if key not in indexes:
            indexes[key] = tmp_path / str(len(indexes))
            build_index(write_jsonl(tmp_path / "docs.jsonl", documents), indexes[key], language, space=space)
        return indexes[key]

    def passes(case, others):
        index = index_of(case["docs"] | others.get(case["language"], {}), case["language"])
        with pytest.MonkeyPatch.context() as patch:
            if case["query_language"] not in ("en", "de"):
                patch.setattr(centred, "FREQUENT_WORDS", FEW_FREQUENT_WORDS)
            with Searcher(index, case["query_language"], space=space) as searcher:
                return [hit.docid for hit in searcher.search(case["query"], k=1)] == [case["first"]]

    return lambda cases, others: {name_of(case) for case in cases if not passes(case, others)}


def test_each_case_has_a_name_of_its_own():
    names = set(map(name_of, CASES))
    assert len(names) == len(CASES) and names >= FAILING_ALONE | FAILING_AMONG_SENTENCES


def test_cases_alone(failures):
    failed = failures(CASES, {})
    assert sorted(failed - FAILING_ALONE) == []
    assert len(failed) <= 0.05 * len(CASES)


@needs_data
def test_cases_among_other_sentences(failures):
    cases = [case for case in CASES if case["language"] in EUROPARL_LANGUAGES]
    failed = failures(cases, {language: sentences(language) for language in EUROPARL_LANGUAGES})
    assert sorted(failed - FAILING_AMONG_SENTENCES) == []
    assert len(failed) <= 0.05 * len(cases)


def test_one_code_does_not_stand_for_another(tmp_path):
    documents = {
        "e15": "Der Fehlercode E15 bedeutet Wasser in der Bodenwanne.",
        "router": "Der Router XR500 kostet 129,90 Euro.",
        "order": "Nach langer Prüfung hat das Lager die Bestellung AB12345 am Montag an die Filiale geschickt.",
    }
    build_index(write_jsonl(tmp_path / "docs.jsonl", documents), tmp_path / "index", "de")
    with Searcher(tmp_path / "index", "en") as searcher:
        assert searcher.search("AB12345")[0].docid == "order"
        offered = searcher.translations("error E24")["de"]
    assert offered["error"] and "e15" not in [translation.word for translation in offered["24"]]
