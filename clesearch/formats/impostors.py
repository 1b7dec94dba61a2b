"""Files that get saved under a data file's name, but hold something else."""

import re
from pathlib import Path

from clesearch.support.errors import AnyPath, InputError

_HEAD_LENGTH = 4096
_PAGE = rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*|<!--(?:(?!-->).)*-->\s*)*<(?:!doctype\s+html|html|head|error)[\s>]"
_CAUSES = {
    # TREC's topics are sometimes wrapped in a page.
    rb"(?is)(?!.*<top>)" + _PAGE: "holds a web page, perhaps the error page of a failed download",
    rb"(?i)\s*[45]\d\d:? (?:not found|forbidden|unauthorized|too many requests)\s*\Z": (
        "holds only the error message of a failed download"
    ),
    rb"version https://git-lfs": "is a Git LFS pointer; fetch the file with `git lfs pull`",
    rb"PK\x03\x04": "is a ZIP archive or an Office file; unpack it, or save it as CSV",
    rb"\xd0\xcf\x11\xe0": "is an Office file; save it as CSV",
    rb"%PDF-": "is a PDF file; extract its text first",
    rb"PAR1\x15": "is a Parquet file; export it as JSONL",
}
_PATTERNS = {re.compile(pattern): cause for pattern, cause in _CAUSES.items()}


def refuse_impostor(path: AnyPath) -> None:
    """Goes by the raw bytes, since an error page named `.gz` is not compressed. A pipe can be read only once."""
    if Path(path).is_file():
        with Path(path).open("rb") as stream:
            head = stream.read(_HEAD_LENGTH)
        for pattern, cause in _PATTERNS.items():
            if pattern.match(head):
                raise InputError(cause, path, 1)
