"""The names of columns and JSON keys."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

DOCUMENT_IDS = ("docid", "documentid", "docno", "pid", "corpusid")
TOPIC_IDS = ("qid", "queryid", "topicid", "topic")

_SEPARATOR = re.compile(r"(?<=.)[\s_.-]+")  # not the first character: an export may have both `id` and `_id`


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """`docid` for `Doc ID`, `doc_id` or `# doc-id`."""
    return _SEPARATOR.sub("", name.strip().lstrip("# ").lower())


@dataclass(frozen=True)
class Fields:
    """The plain names under which JSON objects and header rows give a record's parts."""

    ids: tuple[str, ...]
    texts: tuple[tuple[str, ...], ...]
    """Groups of names. The text is the first group that holds any, joined."""

    @cached_property
    def text_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for group in self.texts for name in group))
