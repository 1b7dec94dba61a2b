"""fastText's published vectors. Each file takes gigabytes, so only its head is fetched, and kept in the cache."""

import logging
import os
import re
from collections.abc import Iterator
from functools import partial
from http.client import HTTPException
from itertools import chain
from pathlib import Path
from typing import BinaryIO
from urllib.error import HTTPError
from urllib.request import urlopen

from clesearch.formats.lines import MAX_LINE_LENGTH, write_bytes
from clesearch.formats.vectors import parse_vec, write_vec
from clesearch.support.arrays import Floats
from clesearch.support.cache_folder import cache_folder
from clesearch.support.errors import AnyPath, InputError, first_line
from clesearch.text.languages import find_language

log = logging.getLogger(__name__)

_BASE_URL = "https://dl.fbaipublicfiles.com/fasttext"
_MIRROR = "CLESEARCH_FASTTEXT_URL"
_TIMEOUT = 60  # seconds of silence
_IS_ALIGNED = {"fasttext": False, "fasttext-aligned": True}
_WIKIPEDIA_CODES = {"fil": "tl", "nno": "nn", "nn": "nn", "hbs": "sh", "sh": "sh", "tgl": "tl", "tl": "tl"}


def resolve_vectors(name: str, language: str, max_words: int) -> AnyPath:
    """A fetched file for `fasttext` and `fasttext-aligned`, unless a file has that name; any other name as it is."""
    if name in _IS_ALIGNED and not Path(name).is_file():
        return fetch_vectors(language, _IS_ALIGNED[name], max_words)
    return name


def fetch_vectors(language: str, aligned: bool = False, max_words: int = 200_000) -> Path:
    """A cached `.vec` file with the language's first `max_words` words, or more if more were fetched before."""
    if max_words < 1:
        raise InputError(f"max_words must be above 0, not {max_words}")
    code = _wikipedia_code(language)
    remote, stem = ("vectors-aligned", f"wiki.{code}.align") if aligned else ("vectors-wiki", f"wiki.{code}")
    folder = cache_folder() / "fasttext"
    if cached := _cached(folder, stem, max_words):
        return cached
    base = os.environ.get(_MIRROR) or _BASE_URL
    if not base.lower().startswith(("http://", "https://")):
        raise InputError(f"{_MIRROR} must start with http:// or https://, but it is {base!r}")
    words, vectors = _download(f"{base.rstrip('/')}/{remote}/{stem}.vec", max_words)
    path = folder / f"{stem}.{'all' if len(words) < max_words else max_words}.vec"
    with write_bytes(path) as stream:
        write_vec(stream, words, vectors)
    return path


def _wikipedia_code(tag: str) -> str:
    """The files are named after Wikipedias, which keep apart some languages that share an analyzer here."""
    code = find_language(tag).code
    written = re.split("[-_]", tag.strip().lower())[0]
    return _WIKIPEDIA_CODES.get(written, code)


def _cached(folder: Path, stem: str, max_words: int) -> Path | None:
    """The shortest head that is long enough. A file's name gives its number of words, or says that it has all."""
    heads = [
        (float("inf") if match[1] == "all" else int(match[1]), path)
        for path in folder.glob(f"{stem}.*.vec")
        if (match := re.fullmatch(rf"{re.escape(stem)}\.(\d+|all)\.vec", path.name))
    ]
    return next((path for count, path in sorted(heads) if count >= max_words), None)


def _download(url: str, max_words: int) -> tuple[list[bytes], Floats]:
    log.info("fetching the first %s words of %s", f"{max_words:,}", url)
    try:
        with urlopen(url, timeout=_TIMEOUT) as response:
            header = response.readline(100)
            if not re.fullmatch(rb"[1-9]\d* \d+\s*\n", header):
                raise InputError("the server sent something other than word vectors, perhaps an error page", url)
            return parse_vec(chain([header], _whole_lines(response, url)), max_words, url)
    except HTTPError as error:
        error.close()
        if error.code in (403, 404):  # the host answers 403 for a file that it lacks
            cause = f"the server has no such vectors (HTTP {error.code}); `clesearch space train` makes your own"
            raise InputError(cause, url) from None
        raise OSError(f"{url}: the server answered HTTP {error.code}; try again later") from None
    except (OSError, HTTPException) as error:
        advice = f"try again, or name a mirror in {_MIRROR}"
        raise OSError(f"{url}: the transfer failed ({first_line(error)}); {advice}") from None


def _whole_lines(response: BinaryIO, url: str) -> Iterator[bytes]:
    for line in iter(partial(response.readline, MAX_LINE_LENGTH), b""):
        if not line.endswith(b"\n"):  # a row that is cut within its last number would still parse
            raise InputError("the transfer was cut short; try again", url)
        yield line
