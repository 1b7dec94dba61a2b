"""Requests and responses, from which the OpenAPI description is made."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from clesearch.text.words import MAX_WORD_LENGTH

MAX_BODY_BYTES = 65_536
MAX_QUERY_LENGTH = 1_000
MAX_K = 1_000
MAX_OFFSET = 9_000
MAX_FILTERS = 50
MAX_EDITS = 200
MAX_MARKED_WORDS = 200
MAX_GLOSSED_TEXTS = 100
MAX_TEXT_LENGTH = 5_000

Word = Annotated[str, Field(min_length=1, max_length=MAX_WORD_LENGTH)]
Name = Annotated[str, Field(max_length=35)]
Weight = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False)]


class Record(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Request(Record):
    model_config = ConfigDict(extra="forbid")  # `lang=de` must not be answered in another language


class Search(Request):
    q: str = Field(max_length=MAX_QUERY_LENGTH)
    """Words, and for hybrid and psq also `"a phrase"`, `+word` and `-word`."""
    language: Name | None = None
    """The query's language; by default the server's."""
    model: Name | None = None
    k: int = Field(10, ge=1, le=MAX_K)
    offset: int = Field(0, ge=0, le=MAX_OFFSET)
    """How many of the best hits to pass over."""
    filter: list[Annotated[str, Field(max_length=MAX_QUERY_LENGTH)]] = Field([], max_length=MAX_FILTERS)
    """Such as `language=de` or `year>=2020`."""
    gloss: bool = False
    """Whether each hit gets `gloss` and `title_gloss`."""
    correct: bool = True
    """False searches for the words as typed, even those that seem mistyped."""


class EditedSearch(Search):
    edits: dict[Word, dict[Word, Weight]] = Field({}, max_length=MAX_EDITS)
    """{query word: {document word: weight}}, for hybrid and psq. A weight of 0 switches a translation off."""

    @model_validator(mode="after")
    def _limit_edits(self) -> Self:
        if sum(map(len, self.edits.values())) > MAX_EDITS:
            raise ValueError(f"there may be at most {MAX_EDITS} edits")
        return self


class Lookup(Request):
    docid: str
    index: int | None = Field(None, ge=0)
    """As a hit gives it. Without it, the text is from the first index that has the id."""
    language: Name | None = None
    """To ask only the indexes in this language."""
    mark: list[Word] = Field([], max_length=MAX_MARKED_WORDS)
    """Words of the document to flag in `segments`."""


class ForeignText(Request):
    text: str = Field(max_length=MAX_TEXT_LENGTH)
    language: Name
    """One of the documents' languages."""


class GlossRequest(Request):
    language: Name | None = None
    """The query's language; by default the server's."""
    texts: list[ForeignText] = Field(max_length=MAX_GLOSSED_TEXTS)


class TranslationRequest(Request):
    text: str = Field(max_length=MAX_TEXT_LENGTH)
    source: Name
    """The text's language."""
    language: Name | None = None
    """The query's language; by default the server's."""


class GlossedWord(Record):
    text: str
    """As it is written."""
    gloss: str | None
    """Null if its meaning is doubtful."""


class Gloss(Record):
    text: str
    """Word by word, as plain text."""
    words: list[GlossedWord]


class Glosses(Record):
    glosses: list[Gloss]
    """One for each text, in order."""


class Translated(Record):
    text: str


class Segment(Record):
    text: str
    """Plain text, never markup."""
    matched: bool
    words: list[str] = []
    """The `document_word` of each match in this text."""


class Snippet(Record):
    segments: list[Segment]
    cut_before: bool
    cut_after: bool


class Match(Record):
    query_word: str
    document_word: str | None
    """Null if nothing in the document stands for the query word."""
    weight: float
    """As a translation; 0 if it is only the document's most similar word."""
    similarity: float | None
    marked: bool
    """Whether a snippet flags it."""


class Hit(Record):
    docid: str
    score: float
    confidence: float | None
    """From 0 to 1, where 0.5 divides likely matches from weak ones; null for the papers' models."""
    rank: int
    index: int
    """Which of the server's indexes it is from, counted from 0."""
    language: str
    title: str
    """Empty if the document has none."""
    fields: dict[str, Any]
    page: int | None
    """That of the snippet, counted from 1; null for a document without pages."""
    snippet: Snippet
    gloss: str | None
    """The snippet word by word in the query's language; null unless it was asked for."""
    title_gloss: str | None
    matches: list[Match]
    parts: dict[str, float]
    """They add up to the score."""


class Translation(Record):
    word: str
    weight: float
    """In this search."""
    suggested: float
    """The weight without edits."""
    edit: str | None
    """The edit that sets it, as the request spelled it."""


class QueryWord(Record):
    word: str
    translations: dict[str, list[Translation]]
    """By the documents' language: added ones first, and then by suggested weight."""
    ignored_edits: list[str]
    """Words that had no effect, because the index lacks them."""


class Results(Record):
    query: str
    language: str
    model: str
    hits: list[Hit]
    has_more: bool
    """Whether a higher `offset` gives further hits."""
    facets: dict[str, dict[str, int]]
    """For `language` and each field with few values, how many documents have each value, whatever the query."""
    corrections: dict[str, str]
    """The query words that were taken for typos, each with what was searched for instead."""
    words: list[QueryWord] | None
    """Null for a model without weighted translations."""


class Document(Record):
    docid: str
    language: str
    title: str
    fields: dict[str, Any]
    text: str
    """With the title as its first line."""
    pages: list[int]
    """Where in `text` each page starts, in code points."""
    page: int | None
    """That of the passage with most of the words to mark; null without such words, or without pages."""
    segments: list[Segment] | None
    """The whole text again, if words were given to mark."""


class Collection(Record):
    name: str
    language: str
    """That of most documents."""
    languages: dict[str, int]
    """How many documents each has."""
    documents: int


class Offer(Record):
    indexes: list[Collection]
    fields: list[str]
    """What filters may name."""
    languages: list[str]
    models: list[str]
    models_with_translations: list[str]
    translates_from: list[str]
    """The documents' languages that `/api/translate` takes; empty without a translator."""
    default_language: str
    default_model: str
    max_k: int = MAX_K
    max_query_length: int = MAX_QUERY_LENGTH


class Problem(Record):
    status: int
    message: str


class Failure(Record):
    error: Problem
