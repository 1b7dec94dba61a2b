"""Ids of documents and topics, which must come out the same from every file that names them."""

from unicodedata import normalize

from clesearch.support.errors import AnyPath, InputError

MAX_ID_LENGTH = 1000


def checked_id(identifier: str, path: AnyPath, number: int) -> str:
    """The id with its accents composed, unless a run cannot carry it."""
    if not identifier:
        raise InputError("the id is empty", path, number)
    if len(identifier) > MAX_ID_LENGTH:
        raise InputError(f"the id is longer than the limit of {MAX_ID_LENGTH:,} characters", path, number)
    if " " in identifier or not identifier.isprintable():
        cause = f"the id {identifier[:80]!r} holds whitespace or an invisible character, which a TREC run cannot carry"
        raise InputError(cause, path, number)
    return identifier if identifier.isascii() else normalize("NFC", identifier)


def claim_id(identifier: str, seen: set[str], path: AnyPath, number: int) -> str:
    """As `checked_id`, for an id that must not be in `seen`, and is added to it."""
    identifier = checked_id(identifier, path, number)
    if identifier in seen:
        raise InputError(f"the id {identifier!r} is repeated", path, number)
    seen.add(identifier)
    return identifier
