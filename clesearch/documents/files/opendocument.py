"""OpenDocument text."""

from clesearch.documents.files.archive import Archive, marked_up_text, stated
from clesearch.documents.files.outcome import Cause, Extract, SkipError

_GAPS = {"p": "\n", "h": "\n", "line-break": "\n", "tab": " ", "s": " "}
_UNSEEN = {"tracked-changes", "annotation", "note-citation", "binary-data", "ruby-text", "table-of-content", "script"}


def read_odt(data: bytes, encoding: str) -> Extract:
    archive = Archive(data)
    if archive.optional_xml("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise SkipError(Cause.ENCRYPTED)
    body = archive.xml("content.xml").find("{*}body")
    properties = archive.optional_xml("meta.xml")
    title = stated(properties, "title")
    if not title and (heading := body.find(".//{*}h")) is not None:
        title = marked_up_text(heading, _GAPS, _UNSEEN)
    return Extract(marked_up_text(body, _GAPS, _UNSEEN), title, stated(properties, "date", "creation-date"))
