"""Which keys or columns of a record are its id, its title and its text."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from clesearch.formats.names import DOCUMENT_IDS, last_word, plain_name
from clesearch.support.errors import AnyPath, InputError

Row = Mapping[str, Any]
"""Values by plain name."""

_LARGEST_EXACT_FLOAT = 2**53


@dataclass(frozen=True)
class Choice:
    """The part that each of a record's names plays."""

    id: str
    titles: tuple[str, ...] = ()
    texts: tuple[tuple[str, ...], ...] = ()
    """Groups of names. The text is the first group that holds any, joined."""
    spare: tuple[str, ...] = ()
    """Searched for want of a known text beside the title, where they hold strings, lists or objects."""
    unread: tuple[str, ...] = ()

    def __str__(self) -> str:
        parts = {
            "id": self.id,
            "title": " + ".join(self.titles),
            "text": " or ".join(" + ".join(group) for group in (*self.texts, self.spare) if group),
            "not searched": ", ".join(self.unread),
        }
        return "; ".join(f"{part}: {names}" for part, names in parts.items() if names)

    def id_of(self, row: Row, path: AnyPath, number: int) -> str:
        identifier = row[self.id]
        if type(identifier) in (str, int):
            return str(identifier).strip()
        if type(identifier) is float and identifier.is_integer() and abs(identifier) < _LARGEST_EXACT_FLOAT:
            return str(int(identifier))
        raise InputError(f"no id: {self.id} holds neither a string nor an exact whole number", path, number)

    def title_of(self, row: Row, path: AnyPath, number: int) -> str:
        return "\n".join(_without_repeats(_texts(row, self.titles, path, number)))

    def text_of(self, row: Row, path: AnyPath, number: int) -> str:
        """The title and the text, each on its own lines. Null counts as empty."""
        parts: list[str] = []
        for group in self.texts:
            if parts := _texts(row, group, path, number):
                break
        if self.titles:
            parts = _texts(row, self.titles, path, number) + parts
            with_text = tuple(name for name in self.spare if isinstance(row[name], str | list | dict))
            parts += _texts(row, with_text, path, number)
        return parts[0] if len(parts) == 1 else "\n".join(_without_repeats(parts))


@dataclass(frozen=True)
class Fields:
    """The plain names under which JSON objects and header rows may give a record's parts."""

    ids: tuple[str, ...]
    titles: tuple[str, ...]
    texts: tuple[tuple[str, ...], ...]
    unwanted: tuple[str, ...] = ()
    """Names of texts that mark a header, but are not read."""
    vague: tuple[str, ...] = ()
    """Names of a text in a header that has no better one."""
    named: tuple[str, ...] = ()
    """Those that the user gave, which must occur."""
    has_flags: bool = False

    @property
    def text_names(self) -> tuple[str, ...]:
        return (*self.titles, *(name for group in self.texts for name in group), *self.unwanted)

    def for_header(self, header: list[str]) -> "Fields":
        """Where a header has no known text, or no known id, a name counts whose last word is a known one."""
        endings = {plain_name(cell): last_word(cell) for cell in header}

        def widened(known: tuple[str, ...], also: tuple[str, ...] = ()) -> tuple[str, ...]:
            if not set(known).isdisjoint(self.named):
                return known
            return (*known, *(name for name, ending in endings.items() if ending in known or ending in also))

        fields = self
        if endings.keys().isdisjoint(self.text_names):
            texts = tuple(widened(group, self.vague) for group in self.texts)
            fields = replace(fields, titles=widened(self.titles), texts=texts, unwanted=widened(self.unwanted))
        if endings.keys().isdisjoint(self.ids):
            fields = replace(fields, ids=widened(self.ids))
        return fields

    def id_among(self, names: Collection[str], path: AnyPath, number: int) -> str:
        identifier = next((name for name in self.ids if name in names), None)
        if identifier is None:
            raise InputError(f"no id: {self._advice(self.ids, '--id-field', names)}", path, number)
        return identifier

    def choose(self, names: Collection[str], path: AnyPath, number: int) -> Choice:
        identifier = self.id_among(names, path, number)
        titles = tuple(name for name in self.titles if name in names)
        free = [name for name in names if name not in titles and (name != identifier or name in self.text_choice)]
        groups = (tuple(name for name in group if name in free) for group in self.texts)
        texts = tuple(filter(None, groups))
        if not titles and not texts and not self.unwanted:
            wanted = [name for group in self.texts for name in group]
            raise InputError(f"no text: {self._advice(wanted, '--text-field', names)}", path, number)
        others = tuple(name for name in free if not any(name in group for group in texts))
        if titles and not texts and not self.text_choice:
            # A column without a name, such as pandas' index, is called `column 1`; no plain name has a space.
            spare = tuple(name for name in others if " " not in name and name not in self.ids)
            return Choice(identifier, titles, spare=spare, unread=tuple(name for name in others if name not in spare))
        return Choice(identifier, titles, texts, unread=others)

    @property
    def text_choice(self) -> tuple[str, ...]:
        """The names of the text, if the user gave them."""
        return self.texts[0] if set(self.texts[0]) <= set(self.named) else ()

    def check_named(self, found: Collection[str], path: AnyPath) -> None:
        if missing := [name for name in self.named if name not in found]:
            raise InputError(f"no document has {missing[0]}; found {', '.join(sorted(found))[:200]}", path)

    def _advice(self, wanted: Sequence[str], flag: str, names: Collection[str]) -> str:
        fix = f", or choose with {flag}" if self.has_flags else ""
        return f"found {', '.join(names)[:200] or 'nothing'}; name a key or column {' or '.join(wanted[:3])}{fix}"


DOCUMENT_FIELDS = Fields(
    ids=("id", "_id", *DOCUMENT_IDS),
    titles=("title", "headline", "titel", "titre", "titolo", "título", "заголовок"),
    texts=((
        "contents", "abstract", "summary", "description", "text", "body", "content", "passage", "article", "paragraph",
        "inhalt", "beschreibung", "texte", "testo", "texto", "текст", "описание", "内容",
    ),),
    vague=("document", "doc", "bezeichnung"),
    has_flags=True,
)  # fmt: skip


def document_fields(
    id_field: str | None = None, title_field: str | None = None, text_field: str | Sequence[str] | None = None
) -> Fields:
    """The usual names, except for the parts that are named outright."""
    ids, titles, texts = _plain_names(id_field), _plain_names(title_field), _plain_names(text_field)
    if len(ids) > 1 or len(titles) > 1:
        raise InputError("only the text can be in several fields")
    return replace(
        DOCUMENT_FIELDS,
        ids=ids or DOCUMENT_FIELDS.ids,
        titles=titles or DOCUMENT_FIELDS.titles,
        texts=(texts,) if texts else DOCUMENT_FIELDS.texts,
        named=(*ids, *titles, *texts),
    )


def _plain_names(given: str | Sequence[str] | None) -> tuple[str, ...]:
    names = given if isinstance(given, list | tuple) else [] if given is None else [given]
    if not all(isinstance(name, str) and plain_name(name) for name in names):
        raise InputError(f"expected the name of a key or column, not {given!r}")
    return tuple(dict.fromkeys(map(plain_name, names)))


def _texts(row: Row, names: tuple[str, ...], path: AnyPath, number: int) -> list[str]:
    texts = []
    for name in names:
        value = row[name]
        if type(value) is not str and value is not None:
            if name == "contents" and not isinstance(value, list):
                raise InputError(f"the text ({name}) is not a string", path, number)
            value = _flattened(value)
        if value:
            texts.append(value)
    return texts


def _flattened(value: Any) -> str:
    """A title such as 1984, a list of paragraphs, or `{"rendered": "..."}`."""
    parts, pending = [], [value]
    while pending:
        item = pending.pop()
        if isinstance(item, dict | list | tuple):
            pending.extend(reversed(item.values() if isinstance(item, dict) else item))
        elif item is not None and not isinstance(item, bool):
            parts.append(str(item))
    return "\n".join(parts)


def _without_repeats(parts: list[str]) -> list[str]:
    """Pyserini's `contents` often holds the title, or the whole text, once more."""
    framed = [f"\n{part}\n" for part in dict.fromkeys(parts)]
    return [part[1:-1] for part in framed if not any(len(other) > len(part) and part in other for other in framed)]
