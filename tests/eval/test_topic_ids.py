from itertools import permutations

import pytest

from clesearch import InputError
from clesearch.eval.measures import evaluate

RIGHT, WRONG = {"a": 1.0}, {"b": 1.0}


def by_topic(judged, run):
    return evaluate({topic: {"a": 1} for topic in judged}, run, ["map"])["map"].by_topic


@pytest.mark.parametrize(("judged", "retrieved"), list(permutations(["C041", "41-AH", "10.2452/41-AH", "41"], 2)))
def test_spellings_of_a_clef_topic_match(judged, retrieved):
    assert by_topic([judged], {retrieved: RIGHT}) == {judged: 1}


@pytest.mark.parametrize(("judged", "retrieved"), [("007", "7"), ("7", "007"), ("41", "41-GC"), ("41", "C410")])
def test_other_ids_differ(judged, retrieved):
    with pytest.raises(InputError, match="share no topic"):
        by_topic([judged], {retrieved: RIGHT})


def test_exact_match_wins():
    assert by_topic(["41"], {"41": WRONG, "C041": RIGHT}) == {"41": 0}
    assert by_topic(["41", "C041"], {"C041": RIGHT}) == {"41": 0, "C041": 1}


def test_ambiguous_match_is_not_guessed():
    assert by_topic(["41", "1"], {"C041": RIGHT, "41-AH": RIGHT, "1": RIGHT}) == {"41": 0, "1": 1}
