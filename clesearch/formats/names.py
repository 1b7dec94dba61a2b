"""The names of columns and JSON keys."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

DOCUMENT_IDS = ("docid", "documentid", "docno", "pid", "corpusid")
TOPIC_IDS = ("qid", "queryid", "topicid", "topic")

_SEPARATOR = re.compile(r"(?<=.)[\s_.-]+")  # not the first character: an export may have both `id` and `_id`
_WORD_BREAK = re.compile(r"[_.-]|(?<=[a-z]) ?(?=[A-Z])")
_MAX_NAME_WORDS = 3


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """`docid` for `Doc ID`, `doc_id` or `# doc-id`."""
    return _SEPARATOR.sub("", name.strip().lstrip("# ").lower())


def by_plain_name(values: Mapping[str, Any], spellings: dict[str, str]) -> dict[str, Any]:
    """`spellings` gains how each plain name was first written."""
    row = {}
    for name, value in values.items():
        row[plain := plain_name(name)] = value
        spellings.setdefault(plain, name)
    return row


def last_word(name: str) -> str:
    """`text` for `query_text`, `queryText` or `Query Text`, but not for `some text`, which is more likely a text."""
    return "" if is_prose(name) else plain_name(_WORD_BREAK.split(name.strip())[-1])


def column_names(header: list[str]) -> list[str]:
    """The plain names, with `column 3` for one that has none. Empty cells at the end are no columns."""
    width = max((column for column, cell in enumerate(header, 1) if cell.strip()), default=0)
    return [plain_name(cell) or f"column {column}" for column, cell in enumerate(header[:width], 1)]


def is_prose(cell: str) -> bool:
    """Whether the cell cannot be a column's name."""
    return len(cell.split()) > _MAX_NAME_WORDS or cell.rstrip().endswith((".", "?", "!", "。"))
