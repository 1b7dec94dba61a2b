"""Cells that a spreadsheet must not take for formulas."""

import re


def as_text(text: str) -> str:
    text = re.sub(r"[\r\n]+", " ", text).strip()
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
