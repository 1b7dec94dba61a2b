"""A query as its user typed it: the words that are to be searched for."""

from typing import NamedTuple

from clesearch.text.tokens import Token, Tokenizer, linked_groups
from clesearch.text.words import fold

SHORT_QUERY = 5
"""Words. Up to here a query is keywords, each of which was typed for a reason."""
_LONGEST_ACRONYM = 5
# The English stop list also has words that turn a meaning round.
_PARTICLES = frozenset(["off", "up", "down", "out", "over", "under", "above", "below", "not", "no", "without"])


class Unit(NamedTuple):
    text: str
    """In lower case. Edits and glossaries name it so."""
    form: str
    """In the letter case that tells most."""
    is_stopword: bool = False
    is_capitalised: bool = False
    """As only a name would be."""
    lead: str | None = None
    """What joins it to the unit before it, such as a space or ` de `; None if they are no neighbours."""


def parse(query: str, tokenizer: Tokenizer) -> list[Unit]:
    """Stopwords go, unless the query has nothing else, or their capitals, hyphen or place show that they are meant."""
    language = tokenizer.language
    tokens: list[Token] = []
    for group in linked_groups(tokenizer.tokens(query)):
        tokens += [initials] if (initials := tokenizer.initials(group)) else group
    texts = [fold(token.written, language) for token in tokens]
    is_short, is_shouted = len(tokens) <= SHORT_QUERY, _is_shouted(tokens)
    has_content = any(text not in tokenizer.stopwords for text in texts)
    # In a title or in German, any word may have a capital.
    marks_names = not language.capitalises_nouns and any(token.written.islower() for token in tokens)

    units: list[Unit] = []
    last = -1
    for place, (token, text) in enumerate(zip(tokens, texts, strict=True)):
        starts_sentence = not place or any(mark in query[tokens[place - 1].end : token.start] for mark in ".!?:\n")
        is_acronym = token.written.isupper() and len(text) <= _LONGEST_ACRONYM and not is_shouted
        is_acronym = is_acronym and (len(text) > 1 or (not starts_sentence and text != "i") or len(tokens) == 1)
        is_titled = token.written[0].isupper() and not token.written.isupper()
        if is_stopword := text in tokenizer.stopwords and not is_acronym:
            is_last = place == len(tokens) - 1 and "?" not in query
            is_particle = language.code == "en" and text in _PARTICLES
            if has_content and not (is_short and (token.is_linked or is_last or is_particle)):
                continue
        if is_acronym or (is_titled and (language.capitalises_nouns or (marks_names and not starts_sentence))):
            form = token.written
        elif language.capitalises_nouns and not is_stopword and (is_shouted or query.islower()):
            form = text.capitalize()
        else:
            form = text
        is_capitalised = is_titled and not language.capitalises_nouns
        units.append(Unit(text, form, is_stopword, is_capitalised, _lead(query, tokens, last, place)))
        last = place
    return units


def _is_shouted(tokens: list[Token]) -> bool:
    """Whether all is in capitals, and too long for acronyms."""
    cased = [token.written for token in tokens if token.written.lower() != token.written.upper()]
    return all(map(str.isupper, cased)) and (len(cased) > 2 or any(len(word) > _LONGEST_ACRONYM for word in cased))


def _lead(query: str, tokens: list[Token], before: int, place: int) -> str | None:
    if before < 0 or place - before > 2:
        return None
    gaps = [query[tokens[at - 1].end : tokens[at].start] for at in range(before + 1, place + 1)]
    if not all(tokens[at].is_linked or not gap.strip() for at, gap in enumerate(gaps, before + 1)):
        return None
    space = " " if any(gaps) else ""
    return space if place - before == 1 else f"{space}{tokens[place - 1].word}{space}"
