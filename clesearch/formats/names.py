"""The names of columns and JSON keys."""

import re
from functools import lru_cache

DOCUMENT_IDS = ("docid", "documentid", "docno", "pid", "corpusid")
TOPIC_IDS = ("qid", "queryid", "topicid", "topic")

_SEPARATOR = re.compile(r"(?<=.)[\s_.-]+")  # not the first character: an export may have both `id` and `_id`
_MAX_NAME_WORDS = 3


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """`docid` for `Doc ID`, `doc_id` or `# doc-id`."""
    return _SEPARATOR.sub("", name.strip().lstrip("# ").lower())


def column_names(header: list[str]) -> list[str]:
    """The plain names, with `column 3` for one that has none. Empty cells at the end are no columns."""
    width = max((column for column, cell in enumerate(header, 1) if cell.strip()), default=0)
    return [plain_name(cell) or f"column {column}" for column, cell in enumerate(header[:width], 1)]


def is_prose(cell: str) -> bool:
    """Whether the cell cannot be a column's name."""
    return len(cell.split()) > _MAX_NAME_WORDS or cell.rstrip().endswith((".", "?", "!", "。"))
