"""Markdown, as markdown-it renders it."""

import re
from typing import Any

import yaml
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from clesearch.documents.files.outcome import Extract
from clesearch.documents.files.plain import decoded
from clesearch.documents.files.web import first_heading, visible_text

_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_FRONT_MATTER = re.compile(r"(?s)---[ \t]*\n(\S.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)")


def read_markdown(data: bytes, encoding: str) -> Extract:
    source = decoded(data, encoding).lstrip("\n")
    settings: dict[str, str] = {}
    if (front := _FRONT_MATTER.match(source)) and (settings := _settings(front[1])):
        source = source[front.end() :]
    page = LexborHTMLParser(_MARKDOWN.render(source))
    return Extract(visible_text(page), settings.get("title") or first_heading(page), settings.get("date", ""))


def _settings(front_matter: str) -> dict[str, str]:
    """Empty if the lines between the rules are just text."""
    try:
        settings: Any = yaml.load(front_matter, yaml.BaseLoader)  # builds only strings, lists and mappings
    except yaml.YAMLError:
        return {}
    if not isinstance(settings, dict):
        return {}
    return {name: value if isinstance(value, str) else "" for name, value in settings.items()}
