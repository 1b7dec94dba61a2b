"""PDF, through PDFium."""

import re
from collections import Counter
from contextlib import closing

import pypdfium2
import regex

from clesearch.documents.files.limits import MAX_CHARACTERS
from clesearch.documents.files.outcome import Cause, Extract, SkipError, paged
from clesearch.documents.files.plain import tidy_lines

_LOCKED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
_DATE = re.compile(r"(?:D:)?(\d{8})")
_PLACEHOLDER_TITLE = re.compile(
    r"(?i)untitled|unknown|Microsoft Word - .*|PowerPoint Presentation|.*\.(?:docx?|dvi|indd)"
)
_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
_BREAK = "\ufffe"  # PDFium's mark for a hyphen at the end of a line
_HYPHEN_AT_END = re.compile(r"[-\u2010\xad](?<=[^\W\d_].)\n(?=[^\W\d_])")
_LEADER_TO_PAGE = re.compile(r"(?: ?\.){3} ?(\d{1,5})$")
_BROKEN_WORD = re.compile(rf"\b(\w+){_BREAK}\n?(\w+)")
_WORD = re.compile(r"\w+")
_HYPHENATED = re.compile(r"\b(?=(\w+-\w+))")
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_END_IN_UNSPACED_TEXT = regex.compile(rf"\n(?<={_UNSPACED}\n)(?={_UNSPACED})")


def read_pdf(data: bytes, encoding: str) -> Extract:
    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        raise SkipError(Cause.ENCRYPTED if error.err_code in _LOCKED else Cause.BROKEN) from None
    with closing(pdf):
        texts = _page_texts(pdf)
        if not any(texts):
            has_picture = any(any(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])) for page in pdf)
            raise SkipError(Cause.SCANNED if has_picture else Cause.EMPTY)
        title = _stated(pdf, "Title")
        date = _DATE.match(_stated(pdf, "ModDate") or _stated(pdf, "CreationDate"))
    texts = joined_words(without_contents(texts))
    return paged(texts, "" if _PLACEHOLDER_TITLE.fullmatch(title) else title, date[1] if date else "")


def without_contents(pages: list[str]) -> list[str]:
    """Drops a line whose dots lead to a page number, if its heading follows on a later page: a hit belongs there."""
    later_lines: set[str] = set()

    def is_entry(line: str) -> bool:
        leader = _LEADER_TO_PAGE.search(line) if line[-1:].isdigit() else None
        if not leader or int(leader[1]) > len(pages):
            return False
        return line[: leader.start()].rstrip(". ") in later_lines

    kept = []
    for page in reversed(pages):
        lines = page.split("\n")
        kept.append("\n".join(line for line in lines if not is_entry(line)))
        later_lines.update(lines)
    return kept[::-1]


def joined_words(pages: list[str]) -> list[str]:
    """Joins what line ends split. A hyphen stays before a capital, or where the document prefers it elsewhere."""
    pages = [_HYPHEN_AT_END.sub(_BREAK, _END_IN_UNSPACED_TEXT.sub("", page)) for page in pages]
    spellings: Counter[str] = Counter()
    if any(_BREAK in page for page in pages):
        for page in map(str.lower, pages):
            spellings.update(_WORD.findall(page))
            spellings.update(_HYPHENATED.findall(page))

    def joined(word: re.Match[str]) -> str:
        start, end = word.groups()
        is_name = start[-1].islower() and end[0].isupper()
        if is_name or spellings[f"{start}-{end}".lower()] > spellings[f"{start}{end}".lower()]:
            return f"{start}-{end}"
        return start + end

    return [_BROKEN_WORD.sub(joined, page).replace(_BREAK, "") if _BREAK in page else page for page in pages]


def _page_texts(pdf: pypdfium2.PdfDocument) -> list[str]:
    texts = []
    length = 0
    for page in pdf:
        with closing(page):
            text = tidy_lines(page.get_textpage().get_text_range().replace("\0", ""))
        for ligature, letters in _LIGATURES.items():
            text = text.replace(ligature, letters)
        texts.append(text)
        length += len(text)
        if length > MAX_CHARACTERS:
            raise SkipError(Cause.TOO_LARGE)
    return texts


def _stated(pdf: pypdfium2.PdfDocument, key: str) -> str:
    try:
        return str(pdf.get_metadata_value(key)).strip("\0 ")
    except UnicodeError:  # a damaged title is no reason to lose the text
        return ""
