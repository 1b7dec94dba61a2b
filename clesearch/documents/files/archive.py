"""The ZIP files of XML that office files and books are."""

import io
import posixpath
import zipfile
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from lxml import etree

from clesearch.documents.files.limits import MAX_MARKUP_BYTES
from clesearch.documents.files.outcome import Cause, SkipError
from clesearch.documents.files.plain import tidy_lines

Element = Any  # lxml has no types
_ENCRYPTED_OFFICE_MARK = "EncryptedPackage".encode("utf-16-le")


class Archive:
    """Unpacks only the parts that are asked for, in memory, up to the limit."""

    def __init__(self, data: bytes) -> None:
        if data.startswith(b"\xd0\xcf\x11\xe0"):  # the container of Office 97, which also wraps encrypted files
            raise SkipError(Cause.ENCRYPTED if _ENCRYPTED_OFFICE_MARK in data else Cause.UNSUPPORTED)
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._bytes_left = MAX_MARKUP_BYTES

    def __contains__(self, name: str) -> bool:
        return name in self._zip.NameToInfo

    def read(self, name: str) -> bytes:
        part = self._zip.getinfo(name)
        if part.flag_bits & 1:
            raise SkipError(Cause.ENCRYPTED)
        self._bytes_left -= part.file_size
        if self._bytes_left < 0:
            raise SkipError(Cause.TOO_LARGE)
        with self._zip.open(part) as stream:
            return stream.read(part.file_size)

    def xml(self, name: str) -> Element:
        parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
        return etree.fromstring(self.read(name), parser)

    def optional_xml(self, name: str) -> Element:
        return self.xml(name) if name in self else etree.Element("missing")


def part_name(reference: str, origin: str) -> str:
    """The part that the part `origin` refers to."""
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(origin), unquote(reference))).lstrip("/")


def stated(element: Element, *names: str) -> str:
    """The text of the first of these elements that has any, whatever its namespace."""
    for name in names:
        if text := element.findtext(f".//{{*}}{name}", "").strip():
            return str(text)
    return ""


def marked_up_text(root: Element, gaps: Mapping[str, str], unseen: set[str], only: str | None = None) -> str:
    """The text, with a gap around the elements that `gaps` names. `only` is the one element that holds text, if any."""
    pieces = []
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        name = str(element.tag).rpartition("}")[2]
        pieces.append(gaps.get(name, ""))
        if event == "start" and name in unseen:
            walk.skip_subtree()
        elif only is None or (name == only and event == "start"):
            text = element.text if event == "start" else element.tail
            pieces.append((text or "").replace("\n", " "))
    return tidy_lines("".join(pieces))
