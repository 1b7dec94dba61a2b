"""Filters across shards. `language` chooses among them, and each applies the others itself."""

from collections import Counter
from collections.abc import Sequence

from clesearch.documents.filters import Filter, parse_filter
from clesearch.index.store import Index
from clesearch.search.operators import BadQuery
from clesearch.support.errors import InputError
from clesearch.text.languages import find_language

LANGUAGE = "language"
_LISTED_FIELDS = 20

Filters = Sequence[Filter | str]


def parsed_filters(filters: Filters) -> list[Filter]:
    listed = [filters] if isinstance(filters, str | Filter) else filters
    if not isinstance(listed, Sequence) or not all(isinstance(each, Filter | str) for each in listed):
        raise BadQuery("expected a list of filters, such as ['language=de', 'year>=2020']")
    try:
        return [_with_code(parse_filter(each) if isinstance(each, str) else each) for each in listed]
    except InputError as error:
        raise BadQuery(str(error)) from None


def _with_code(given: Filter) -> Filter:
    if given.field != LANGUAGE:
        return given
    if given.operator not in ("=", "!="):
        raise InputError(f"the filter {str(given)!r} needs = or !=")
    return Filter(LANGUAGE, given.operator, find_language(str(given.value)).code)


def field_names(indexes: Sequence[Index]) -> list[str]:
    return sorted({LANGUAGE}.union(*(index.field_names for index in indexes)))


def filters_by_index(indexes: Sequence[Index], filters: Filters) -> list[tuple[Filter, ...] | None]:
    """What each has to apply; None for one whose language is ruled out."""
    parsed, known = parsed_filters(filters), field_names(indexes)
    if unknown := [each.field for each in parsed if each.field not in known]:
        listed = ", ".join(known[:_LISTED_FIELDS]) + (", ..." if len(known) > _LISTED_FIELDS else "")
        raise BadQuery(f"no document has the field {unknown[0]!r}; the fields are {listed}")
    wanted = {each.value for each in parsed if (each.field, each.operator) == (LANGUAGE, "=")}
    unwanted = {each.value for each in parsed if (each.field, each.operator) == (LANGUAGE, "!=")}
    codes = [index.language.code for index in indexes]
    allowed = (wanted or set(codes)) - unwanted
    others = tuple(each for each in parsed if each.field != LANGUAGE)
    return [others if code in allowed else None for code in codes]


def facets(indexes: Sequence[Index], filters: Filters) -> dict[str, dict[str, int]]:
    """By field and value, how many documents have it and pass, the commonest value first.

    A field's own `=` filters are left out of its counts, so that the values not chosen can still be offered.
    """
    parsed = parsed_filters(filters)
    counts = _counts(indexes, parsed)
    for field in dict.fromkeys(each.field for each in parsed if each.operator == "="):
        others = [each for each in parsed if (each.field, each.operator) != (field, "=")]
        counts[field] = _counts(indexes, others).get(field, Counter())
    return {field: dict(values.most_common()) for field, values in sorted(counts.items()) if values}


def _counts(indexes: Sequence[Index], filters: Sequence[Filter]) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = {}
    languages: Counter[str] = Counter()
    for index, its_filters in zip(indexes, filters_by_index(indexes, filters), strict=True):
        if its_filters is not None:
            languages[index.language.code] += index.count(its_filters)
            for field, values in index.field_counts(its_filters).items():
                counts.setdefault(field, Counter()).update(values)
    # A field with too many values in one shard would show those of the others alone.
    uncounted = {field for index in indexes for field in index.field_values.uncounted}
    return {field: values for field, values in counts.items() if field not in uncounted} | {LANGUAGE: +languages}
