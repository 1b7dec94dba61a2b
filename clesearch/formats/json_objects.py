"""JSON objects: one on each line, or a whole file that holds them in an array or under their ids."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import orjson

from clesearch.formats.fields import Fields
from clesearch.formats.lines import read_lines
from clesearch.formats.names import by_plain_name, plain_name
from clesearch.support.errors import AnyPath, InputError

MAX_JSON_LENGTH = 200_000_000

Objects = Iterator[tuple[int, dict[str, Any]]]

# Slower than orjson, but it keeps whole numbers exact, and takes the NaN and half surrogate pairs that Python writes.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)
_SPACE = re.compile(r"\s*")
_PUNCTUATION = re.compile(r"[\s,:]*")
_SURROGATE = re.compile("[\ud800-\udfff]")
_MAX_PLAIN_NAMES = 1000


def read_objects(path: AnyPath, fields: Fields, encoding: str | None, spellings: dict[str, str]) -> Objects:
    """Each object's line, and its values by plain name. `spellings` gains how each name was first written."""
    lines = read_lines(path, encoding)
    top = list(islice(lines, 2))
    is_lines = len(top) == 2 and not top[0][1].lstrip().startswith("[") and _starts_lines(top[0][1], top[1][1])
    read = _line_objects if is_lines else _file_objects
    return read(chain(top, lines), fields, path, spellings)


def _starts_lines(first: str, second: str) -> bool:
    is_open = first.lstrip().startswith("{") and first.rstrip().endswith(("{", "[", ","))
    return not is_open or second.startswith("{")


def _line_objects(
    lines: Iterable[tuple[int, str]], fields: Fields, path: AnyPath, spellings: dict[str, str]
) -> Objects:
    plain: set[str] = set()  # names that are known to need no change
    for number, line in lines:
        try:
            value = orjson.loads(line)
        except orjson.JSONDecodeError:
            value = None
        if type(value) is dict:
            if not plain.issuperset(value):
                if len(plain) < _MAX_PLAIN_NAMES:
                    plain.update(name for name in value if name == plain_name(name))
                value = by_plain_name(value, spellings)
            for name in fields.ids:
                if name in value:
                    break
            if type(value.get(name)) is not float:  # which orjson makes of whole numbers beyond 64 bits
                yield number, value
                continue
        value, end = _decode(line, _skip(_SPACE, line, 0), path, number)
        if line[end:].strip():
            raise InputError(f"not valid JSON (extra data, column {end + 1}); each line is one object", path, number)
        yield number, _named(value, path, number, spellings)


def _file_objects(
    lines: Iterable[tuple[int, str]], fields: Fields, path: AnyPath, spellings: dict[str, str]
) -> Objects:
    text = _whole_text(lines, path)
    number, counted = 1, 0
    for start, value in _file_values(text, fields, path):
        number, counted = number + text.count("\n", counted, start), start
        yield number, _named(value, path, number, spellings)


def _whole_text(lines: Iterable[tuple[int, str]], path: AnyPath) -> str:
    parts, length, previous = [], 0, 1
    for number, line in lines:
        parts.append("\n" * (number - previous) + line)
        length, previous = length + len(line), number
        if length > MAX_JSON_LENGTH:
            cause = f"JSON is limited to {MAX_JSON_LENGTH:,} characters, unless it has one object on each line"
            raise InputError(cause, path, number)
    return "".join(parts)


def _file_values(text: str, fields: Fields, path: AnyPath) -> Iterator[tuple[int, Any]]:
    """Each record's position and value. A container is parsed again, item by item, to find these."""
    end = 0
    while (start := _skip(_SPACE, text, end)) < len(text):
        value, end = _decode(text, start, path, 1)
        is_keyed = _is_keyed(value, fields)
        if not is_keyed and not isinstance(value, list):
            yield start, value
            continue
        stop = start + 1
        while (start := _skip(_PUNCTUATION, text, stop)) < end - 1:
            item, stop = _decode(text, start, path, 1)
            if is_keyed:
                parts, stop = _decode(text, _skip(_PUNCTUATION, text, stop), path, 1)
                item = (parts if isinstance(parts, dict) else {"text": parts}) | {"id": item}
            yield start, item


def _is_keyed(value: Any, fields: Fields) -> bool:
    """Whether this is Pyserini's `{id: {"title": ...}}`, or `{id: text}`, rather than one record."""
    if not isinstance(value, dict) or not value or any(plain_name(name) in fields.ids for name in value):
        return False
    # Without a digit in each id, `{"error": "Not Found"}` would be a collection.
    return all(
        isinstance(item, dict) or (isinstance(item, str) and any(map(str.isdigit, name)))
        for name, item in value.items()
    )


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    return match.end() if (match := pattern.match(text, position)) else position


def _decode(text: str, start: int, path: AnyPath, first_line: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        cause = f"not valid JSON ({error.msg.removesuffix(' at')}, column {error.colno})"
        raise InputError(cause, path, first_line + error.lineno - 1) from None
    except (ValueError, RecursionError):
        cause = "the JSON is nested too deeply, or holds a number with too many digits"
        raise InputError(cause, path, first_line + text.count("\n", 0, start)) from None


def _named(value: Any, path: AnyPath, number: int, spellings: dict[str, str]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError("not a JSON object; each record must be one", path, number)
    return {
        name: _SURROGATE.sub("\ufffd", item) if isinstance(item, str) else item
        for name, item in by_plain_name(value, spellings).items()
    }
