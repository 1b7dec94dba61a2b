"""What a filter means. Fields become keywords, and filters become conditions that any engine can test on them."""

import math
import re
import struct
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime
from numbers import Real
from typing import Any, NamedTuple

import xxhash

from clesearch.support.errors import InputError

OPERATORS = ("!=", "<=", ">=", "=", "<", ">")

_FILTER = re.compile(f"(.*?)(==|{'|'.join(OPERATORS)})(.*)", re.S)
_NUMBER = re.compile(r"[-+]?(\d{1,40}(\.\d*)?|\.\d+)([eE][-+]?\d{1,3})?", re.A)
_DATE = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d)([T ]\d\d:\d\d.*)?)?)?", re.A)


@dataclass(frozen=True)
class Filter:
    field: str
    operator: str
    value: str | float | date
    """Kept as text, so that 2020, 2020.0 and "2020" make equal filters."""

    def __post_init__(self) -> None:
        if not isinstance(self.value, str | Real | date):
            raise InputError(f"a filter on {self.field!r} needs one text, number or date, not {self.value!r}")
        object.__setattr__(self, "field", _as_text(self.field))
        object.__setattr__(self, "value", _as_text(self.value))
        if self.operator not in OPERATORS:
            raise InputError(f"unknown operator {self.operator!r} in a filter; choose from {' '.join(OPERATORS)}")
        if self.operator not in ("=", "!=") and not _ranges(self):
            raise InputError(f"the filter {str(self)!r} needs a number, or a date such as 2020, 2020-05 or 2020-05-17")

    def __str__(self) -> str:
        return f"{self.field}{self.operator}{self.value}"


def parse_filter(text: str) -> Filter:
    """From a form such as `year>=2020`. The first operator ends the name, so a value may hold others."""
    match = _FILTER.fullmatch(text)
    if not match or not match[1].strip():
        raise InputError(f"expected a filter such as type=pdf, type!=pdf or year>=2020, not {text!r}")
    return Filter(match[1], match[2].replace("==", "="), match[3])


class Range(NamedTuple):
    """Of keywords in the order of their characters, with both ends."""

    first: str
    last: str


class Condition(NamedTuple):
    """Met by a document that has one of the keywords or one in a range; if negated, by every other document."""

    keywords: tuple[str, ...] = ()
    ranges: tuple[Range, ...] = ()
    is_negated: bool = False


def conditions(filters: Iterable[Filter]) -> list[Condition]:
    """A document passes the filters if its `keywords_of` meet all of these."""
    found = []
    alternatives: dict[str, list[str]] = {}
    for each in filters:
        keyword = _keyword(each.field, _read(str(each.value)).spelling)
        if each.operator == "=":
            alternatives.setdefault(each.field, []).append(keyword)
        elif each.operator == "!=":
            found.append(Condition(keywords=(keyword,), is_negated=True))
        else:
            found.append(Condition(ranges=_ranges(each)))
    return found + [Condition(keywords=tuple(keywords)) for keywords in alternatives.values()]


def keywords_of(fields: Mapping[str, Any]) -> list[str]:
    """Short ASCII strings without spaces. Those of all fields go into one field of the engine."""
    keywords = []
    for name, text in field_values(fields):
        if text is None:
            continue
        value = _read(text)
        keywords.append(_keyword(name, value.spelling))
        if value.number is not None:
            keywords.append(_point(name, "number", value.number))
        if period := value.period:
            keywords += [_keyword(name, wider) for wider in period.within]
            keywords.append(_point(name, "day", period.first_day))
            keywords.append(_point(name, "second", period.start))
    return keywords


def field_values(fields: Mapping[str, Any]) -> Iterator[tuple[str, str | None]]:
    """Each name with each of its values as text, or None. An object's keys are named as in `author.city`."""
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from field_values({f"{name}.{key}": inner for key, inner in value.items()})
        elif isinstance(value, list | tuple):
            for element in value or [None]:
                yield from field_values({name: element})
        else:
            yield _as_text(name), None if value is None else _as_text(value)


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return unicodedata.normalize("NFC", value).strip()
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**63:
        return str(int(value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _number(text: str) -> float | None:
    if _NUMBER.fullmatch(text) and math.isfinite(number := float(text)):
        return number
    return None


class _Period(NamedTuple):
    """A year, a month, a day or a moment. Days are numbers such as 20200517, in the time zone that was written."""

    first_day: int
    last_day: int
    start: float
    """In seconds. A time without a zone is taken as UTC."""
    within: list[str]
    """The year, month and day that it is a part of."""
    is_moment: bool


def _period(text: str) -> _Period | None:
    if not (match := _DATE.fullmatch(text)):
        return None
    year, month, day, time = match.groups()
    try:
        start = datetime.fromisoformat(text) if time else datetime(int(year), int(month or 1), int(day or 1))
    except ValueError:
        return None
    start = start if start.tzinfo else start.replace(tzinfo=UTC)
    return _Period(
        first_day=int(f"{year}{month or '01'}{day or '01'}"),
        last_day=int(f"{year}{month or '12'}{day or '31'}"),
        start=start.timestamp(),
        within=[text[:end] for end in (4, 7, 10) if end < len(text)],
        is_moment=bool(time),
    )


class _Value(NamedTuple):
    spelling: str
    """The same for equal numbers and for equal moments."""
    number: float | None
    period: _Period | None


def _read(text: str) -> _Value:
    number = _number(text)
    if number is not None and not text.lstrip("+-").isdigit():  # whole numbers keep their digits: many are codes
        text = _as_text(number)
    period = _period(text)
    return _Value(f"{period.start}s" if period and period.is_moment else text, number, period)


def _ranges(bound: Filter) -> tuple[Range, ...]:
    """A bound such as 2020 is both a number and a year."""
    value = _read(str(bound.value))
    ranges = []
    if value.number is not None:
        ranges.append(_range(bound, "number", value.number, value.number))
    if period := value.period:
        if period.is_moment:
            ranges.append(_range(bound, "second", period.start, period.start))
        else:
            ranges.append(_range(bound, "day", period.first_day, period.last_day))
    return tuple(ranges)


def _range(bound: Filter, scale: str, first: float, last: float) -> Range:
    lowest, highest = {
        "<": (-math.inf, math.nextafter(first, -math.inf)),
        "<=": (-math.inf, last),
        ">": (math.nextafter(last, math.inf), math.inf),
        ">=": (first, math.inf),
    }[bound.operator]
    return Range(_point(bound.field, scale, lowest), _point(bound.field, scale, highest))


def _keyword(name: str, text: str) -> str:
    return "k" + _digest(name, text)


def _point(name: str, scale: str, number: float) -> str:
    """Points of one field and scale sort as their numbers do."""
    bits = int.from_bytes(struct.pack(">d", abs(number)))
    ordered = 2**63 + (bits if number > 0 else -bits)
    return f"p{_digest(name, scale)}{ordered:016x}"


def _digest(name: str, text: str) -> str:
    return xxhash.xxh3_64_hexdigest(f"{len(name)}:{name}{text}".encode(errors="surrogatepass"))
