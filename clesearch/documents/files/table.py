"""The types of file, by extension."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from clesearch.documents.files.limits import MAX_FILE_BYTES, MAX_MARKUP_BYTES
from clesearch.documents.files.outcome import Extract
from clesearch.formats.lines import extension

Reader = Callable[[bytes, str], Extract]
"""Takes a file's bytes, and the encoding of formats that cannot state their own."""


@dataclass(frozen=True, slots=True)
class FileType:
    name: str
    reader_name: str
    max_bytes: int

    def reader(self) -> Reader:
        """Imported on first use, so that only the libraries of the types at hand are loaded."""
        reader: Reader = resolve_name(f"clesearch.documents.files.{self.reader_name}")
        return reader


TEXT = FileType("txt", "plain:read_text", MAX_MARKUP_BYTES)
_HTML = FileType("html", "web:read_html", MAX_MARKUP_BYTES)
_MARKDOWN = FileType("md", "markdown:read_markdown", MAX_MARKUP_BYTES)

FILE_TYPES = {
    ".pdf": FileType("pdf", "pdf:read_pdf", MAX_FILE_BYTES),
    ".html": _HTML,
    ".htm": _HTML,
    ".xhtml": _HTML,
    ".docx": FileType("docx", "office:read_docx", MAX_FILE_BYTES),
    ".pptx": FileType("pptx", "office:read_pptx", MAX_FILE_BYTES),
    ".odt": FileType("odt", "opendocument:read_odt", MAX_FILE_BYTES),
    ".epub": FileType("epub", "epub:read_epub", MAX_FILE_BYTES),
    ".md": _MARKDOWN,
    ".markdown": _MARKDOWN,
    ".eml": FileType("eml", "mail:read_mail", MAX_FILE_BYTES),
    ".txt": TEXT,
    ".text": TEXT,
}
IMAGES = {".avif", ".bmp", ".gif", ".heic", ".ico", ".jpeg", ".jpg", ".png", ".svg", ".tif", ".tiff", ".webp"}


def is_document_file(path: Path) -> bool:
    return extension(path) in FILE_TYPES
