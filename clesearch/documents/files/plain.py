"""Plain text."""

import io

from clesearch.documents.files.outcome import Cause, Extract, SkipError


def decoded(data: bytes, encoding: str) -> str:
    """Without byte-order mark, and with `\\n` for every line end."""
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read()
    except UnicodeError:
        raise SkipError(Cause.ENCODING) from None
    if "\0" in text:
        raise SkipError(Cause.ENCODING)
    return text.removeprefix("\ufeff")


def read_text(data: bytes, encoding: str) -> Extract:
    return Extract(decoded(data, encoding).strip())


def tidy_lines(text: str) -> str:
    """Single spaces, and no blank lines."""
    lines = (" ".join(line.split()) for line in text.splitlines())
    return "\n".join(line for line in lines if line)
