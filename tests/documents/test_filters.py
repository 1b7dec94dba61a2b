"""What filters mean, apart from any engine."""

from datetime import date

import pytest

from clesearch import InputError
from clesearch.documents.filters import Filter, conditions, keywords_of, parse_filter


def passes(fields, *filters):
    keywords = keywords_of(fields)
    for condition in conditions(map(parse_filter, filters)):
        is_in_range = any(first <= keyword <= last for first, last in condition.ranges for keyword in keywords)
        if (is_in_range or bool(set(keywords) & set(condition.keywords))) == condition.is_negated:
            return False
    return True


@pytest.mark.parametrize(
    ("condition", "passing", "failing"),
    [
        ("=2020", [2020, 2020.0, "2020", "2020.0", [1, 2020], "2020-05-17"], [2021, 2020.5, "20200", None, []]),
        ("!=2020", [2021, None, [], "x"], [2020, "2020", [1, 2020]]),
        ("=01234", ["01234"], [1234]),
        ("=9007199254740993", [9007199254740993], [9007199254740992]),
        ("=true", [True, "true"], [False, 1]),
        ("= Köln am Rhein", ["Ko\u0308ln am Rhein"], ["Köln", "köln am rhein"]),
        ("=a?b=c>d", ["a?b=c>d"], ["a?b"]),
        (">-1.5", [-1, 0, -0.0, "07", 1e300], [-1.5, -2, "many", "nan", True]),
        ("<0", [-1e-9], [0, -0.0, 1]),
        (">=0", [0, -0.0], [-1e-9]),
        ("<=2020", [2020, 999, "2020-12-31T23:59:59"], [2020.5, 10_000, "2021-01-01"]),
        (">=2020", [2020, "2020-01-01", "2021-03"], [2019, "2019-12-31", "2020-13-01"]),
        (">2020", ["2021-01-01", 2020.5], ["2020-12-31", 2020]),
        ("<=2020-05", ["2020-05-31T23:00:00Z", 2019], ["2020-06-01", 2021, 5]),
        ("<2020-05", ["2020-04-30"], ["2020-05-01"]),
        ("=2020-05", ["2020-05", "2020-05-17"], ["2020", "2020-06-01"]),
        ("=2020-05-17", ["2020-05-17", "2020-05-17T23:30:00-05:00", "2020-05-17 08:00"], ["2020-05-18", "2020-05"]),
        (">=2020-05-17T12:00Z", ["2020-05-17T08:00:00-05:00", "2020-05-18"], ["2020-05-17T13:00:00+02:00"]),
        ("=2020-05-17T12:00Z", ["2020-05-17T12:00:00+00:00", "2020-05-17T14:00:00+02:00"], ["2020-05-17"]),
    ],
)
def test_values_that_pass(condition, passing, failing):
    assert [value for value in passing + failing if passes({"f": value}, "f" + condition)] == passing


def test_equalities_on_one_field_are_alternatives_and_all_else_holds_together():
    fields = {"type": "pdf", "year": 2020, "author": {"city": "Bonn"}}
    assert passes(fields, "type=html", "type==pdf", "year>2019", "year<2021", "author.city=Bonn", "absent!=1")
    for other in ("year=2019", "type!=pdf", "absent=pdf", "absent>0"):
        assert not passes(fields, "type=pdf", other)


@pytest.mark.parametrize("text", ["year", "=2020", "", "year>soon", "year>=", "date<2020-13", "date<17.05.2020"])
def test_malformed_filter_is_refused(text):
    with pytest.raises(InputError, match="filter"):
        parse_filter(text)


def test_filters_made_in_python():
    assert Filter("year", ">=", 2020.0) == parse_filter("year >= 2020")
    assert Filter("date", "<", date(2020, 5, 17)) == parse_filter("date<2020-05-17")
    assert Filter("draft", "=", True) != Filter("draft", "=", 1)
    for operator, value in (("~", 1), ("=", None), ("=", ["a"])):
        with pytest.raises(InputError):
            Filter("year", operator, value)
