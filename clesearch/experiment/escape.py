"""Users' text, made to stay text in each format."""

import re
import unicodedata

from anyascii import anyascii

# An underscore inside a word is no emphasis, and left alone it reads better on a terminal.
_MARKDOWN = re.compile(r"[\\`*\[\]|#~$]|(?<![^\W_])_|_(?![^\W_])|^[-+](?=[-+ ]|$)")
_LATEX = {
    **{character: "\\" + character for character in "&%#_{}"},
    **{character: "{" + character + "}" for character in "[]*"},  # or they would be options of the \\ before them
    "$": r"\char36{}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
    "`": r"\`{}",
    "–": "--",
    "ß": r"\ss{}",
    "λ": r"$\lambda$",
    "×": r"$\times$",
    "→": r"$\rightarrow$",
    "▲": r"$\uparrow$",
    "▼": r"$\downarrow$",
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)


def one_line(text: str) -> str:
    """Without line breaks, control characters or the surrogates of an undecodable file name."""
    return " ".join(re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text).split())


def markdown(text: str) -> str:
    text = _MARKDOWN.sub(r"\\\g<0>", one_line(text))
    text = re.sub(r"^(\d+)([.)] )", r"\1\\\2", text)  # or it would start a list
    return re.sub(r"^>", "&gt;", re.sub(r"<(?! )", "&lt;", re.sub(r"&(?! )", "&amp;", text)))


def latex(text: str) -> str:
    """ASCII that needs no package. Other scripts are transliterated, because pdfLaTeX stops at them."""
    escaped = "".join(map(_latex_character, unicodedata.normalize("NFC", one_line(text).replace("--", "-\0-"))))
    return escaped.replace("\0", "{}")  # the dashes of a flag must not join


def _latex_character(character: str) -> str:
    if character in _LATEX or character.isascii():
        return _LATEX.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    if parts[0].isascii() and parts[0].isalpha() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return "".join(_LATEX.get(plain, plain) for plain in anyascii(character))
