"""What must change for an index to match a folder."""

from collections.abc import Iterable, Iterator

from clesearch.documents.details import normalised
from clesearch.documents.document import Document
from clesearch.documents.files import Skipped
from clesearch.index.ledger import Entry, Ledger, Survey
from clesearch.index.state import State
from clesearch.support.errors import InputError
from clesearch.text.languages import find_language


def differing(documents: Iterable[Document], old: State) -> Iterator[Document]:
    """Without those that the index holds as they are, as most records of a changed file."""
    for document in documents:
        code = old.language_of.get(document.id)
        if code is None or not _is_stored(document, old, code):
            yield document


def _is_stored(document: Document, old: State, code: str) -> bool:
    if document.language and not old.given_language and find_language(document.language).code != code:
        return False
    stored, document = old.opened(code).stored(document.id), normalised(document)
    return (
        stored.contents == document.contents
        and stored.title == document.title
        and stored.fields == document.fields
        and list(stored.pages) == list(document.pages)
    )


def settle(survey: Survey, earlier: Ledger, old: State) -> set[str]:
    """Completes the survey's ledger once the files are read, and returns the ids that no file has any more."""
    ledger = survey.ledger
    listed = {file.id for file in ledger.skipped}
    ledger.skipped += [file for file in earlier.skipped if file.id in survey.unchanged and file.id not in listed]
    wanted: set[str] = set()
    for name, entry in ledger.files.items():
        if repeated := wanted.intersection(entry.docids):
            raise InputError(f"the id {min(repeated)!r} is repeated", name)
        wanted.update(entry.docids)
    if not wanted and not any(file.id in old.language_of for file in ledger.skipped):
        raise InputError("the input holds no documents, and a sync would delete them all", old.folder)
    for file in ledger.skipped:
        wanted.update(_last_read(file, earlier, ledger, old))
    return old.language_of.keys() - wanted


def _last_read(file: Skipped, earlier: Ledger, ledger: Ledger, old: State) -> list[str]:
    """The documents that keep their text, since what they came from can no longer be read."""
    known = earlier.files[file.id].docids if file.id in earlier.files else []
    kept = [docid for docid in known or [file.id] if docid in old.language_of]
    ledger.files[file.id] = Entry(ledger.files[file.id].stamp, kept)
    return kept
