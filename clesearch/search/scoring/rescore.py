"""Scoring the best documents again, by aligning their words with the query's."""

from collections.abc import Collection, Sequence

import numpy as np

from clesearch.index.documents import Documents
from clesearch.index.store import Index
from clesearch.search.copies import originals
from clesearch.search.plan import QueryPlan, QueryWord
from clesearch.search.ranking import Ranking, with_ties
from clesearch.search.scoring.coverage import Coverage
from clesearch.search.translation.matching import WordMatcher
from clesearch.support.arrays import Floats, Ints, spans
from clesearch.text.spelling import likeness_table
from clesearch.text.words import is_number, plain_length

RESCORED = 100
_MAX_QUERY_WORDS = 200
_MAX_DOCUMENT_WORDS = 5_000
_PART_SHARE = 0.9
_INFLECTED = 0.95  # a stem may be that of another word: Kuchen and Küchen

_COVERAGE = 0.75
_BEST_PASSAGE, _FIRST_PASSAGE = 0.9, 0.5
_PARALLEL = 1.2


def typical_length(documents: Documents, rows: Ints) -> float:
    """The median number of words in the best documents."""
    return max(float(np.median(documents.sizes(rows[:RESCORED]))), 1)


def sentence_share(query_length: int, typical: float) -> float:
    """0 for a query under a fifth of the documents' typical length, rising to 1 at half of it."""
    return min(max((query_length / typical - 0.2) / 0.3, 0), 1)


class Rescorer:
    """Adds 0.75·(recall + precision + pairs) + (1 − σ)·(0.9·best passage + 0.5·first passage) + σ·1.2·(order + length).

    σ is `sentence_share`. Each figure lies between 0 and 1; `docs/models.md` defines them.
    """

    def __init__(self, index: Index, matcher: WordMatcher, without: Collection[str]) -> None:
        self._vocabulary, self._forms, self._matcher, self._without = index.vocabulary, index.forms, matcher, without

    def __call__(self, plan: QueryPlan, ranking: Ranking, count: int) -> Ranking:
        """`ranking` is sorted. Its first `count` different documents are scored, and their copies get the same."""
        original = originals(ranking.documents, ranking.rows, ranking.scores)
        different = np.unique(original)
        rows = ranking.rows[different[: with_ties(ranking.scores[different], count)]]
        matched = [(word, word.times) for word in plan.words]
        if len(matched) > _MAX_QUERY_WORDS:
            rarest = np.argsort([-word.idf for word, _ in matched], kind="stable")[:_MAX_QUERY_WORDS]
            matched = [matched[at] for at in np.sort(rarest)]
        documents, rows = self._without_stopwords(ranking.documents.select(rows), matched), np.arange(len(rows))
        sizes = np.minimum(documents.sizes(rows), _MAX_DOCUMENT_WORDS)
        bonus = np.zeros(len(rows), np.float32)
        if matched and sizes.any():
            share = sentence_share(round(sum(count for _, count in matched)), typical_length(documents, rows))
            length, worded = plain_length(plan.text), np.flatnonzero(sizes)
            for some in np.array_split(worded, max(len(worded) // RESCORED, 1)):  # bounds the memory of a long tie
                bonus[some] = self._bonus(
                    matched, [word.text for word, _ in matched], length, documents, rows[some], sizes[some], share
                )
        of_originals = np.zeros(len(original), np.float32)
        of_originals[different[: len(rows)]] = bonus
        return ranking.with_bonus("alignment", of_originals[original])

    def _without_stopwords(self, documents: Documents, matched: list[tuple[QueryWord, float]]) -> Documents:
        """Except for those that the query asks for."""
        vocabulary = self._vocabulary
        is_kept = ~vocabulary.is_stopword[documents.tokens]
        if wanted := [stem for word, _ in matched for stem in word.stems if vocabulary.is_stop_stem[stem]]:
            is_kept |= np.isin(vocabulary.stem_of[documents.tokens], wanted)
        offsets = np.append(0, np.cumsum(is_kept))[documents.offsets]
        return Documents(documents.docids, documents.tokens[is_kept], offsets, documents.lengths)

    def _bonus(
        self,
        matched: list[tuple[QueryWord, float]],
        sequence: list[str],
        length: int,
        documents: Documents,
        rows: Ints,
        sizes: Ints,
        share: float,
    ) -> Floats:
        starts, tokens = np.cumsum(sizes) - sizes, documents.tokens[spans(documents.offsets[rows], sizes)]
        numbers, places = np.unique(tokens, return_inverse=True)
        table, explained = self.similarities([word for word, _ in matched], numbers)
        weights = np.array([count * word.idf for word, count in matched], np.float32)
        positions = np.array([(sequence.index(word.text) + 0.5) / len(sequence) for word, _ in matched], np.float32)
        covered, idf = Coverage(table.T.take(places, axis=1), sizes, weights), self._vocabulary.stem_idf[tokens] + 1e-3
        precision = np.add.reduceat(explained[places] * idf, starts) / np.add.reduceat(idf, starts)
        bonus: Floats = _COVERAGE * (covered.anywhere() + precision)
        if "order" not in self._without:
            bonus += _COVERAGE * covered.in_pairs() + (share and share * _PARALLEL * covered.in_order(positions))
        if "passages" not in self._without and share < 1:
            best, first = covered.in_passages()
            bonus += (1 - share) * (_BEST_PASSAGE * best + _FIRST_PASSAGE * first)
        lengths = documents.lengths[rows]
        return bonus + share * _PARALLEL * np.minimum(lengths, length) / np.maximum(lengths, length)

    def similarities(self, words: Sequence[QueryWord], numbers: Ints) -> tuple[Floats, Floats]:
        """A table of the collection's words `numbers` by query words, and how well the query accounts for each row.

        A compound is nearly as similar as its closest part, but is only accounted for if both its halves are.
        """
        parts = self._forms.parts[numbers]
        compounds = np.flatnonzero(parts[:, 0] >= 0) if "compounds" not in self._without else np.empty(0, int)
        parts = np.where(parts[compounds] >= 0, parts[compounds], parts[compounds, :1])
        every, places = np.unique(np.append(numbers, parts), return_inverse=True)
        plain = self._plain_similarities(words, every)
        best = plain.max(axis=1)
        table, explained = plain[places[: len(numbers)]], best[places[: len(numbers)]]
        of_parts = places[len(numbers) :].reshape(parts.shape)
        table[compounds] = np.maximum(table[compounds], _PART_SHARE * plain[of_parts.T].max(axis=0))
        explained[compounds] = np.maximum(explained[compounds], best[of_parts[:, :2]].mean(axis=1))
        return table, explained

    def _plain_similarities(self, words: Sequence[QueryWord], numbers: Ints) -> Floats:
        """The largest of: CSLS as a share of the query word's best, likeness in spelling, translation weight."""
        collection = self._matcher.words
        table = np.zeros((len(numbers), len(words)), np.float32)
        rows = collection.row_of[numbers]
        known = np.flatnonzero(rows >= 0)
        scales = np.array([word.trust / max(word.best, 1e-3) for word in words], np.float32)
        scores = collection.vectors[rows[known]] @ np.array([word.vector for word in words]).T
        table[known] = np.clip((scores - self._matcher.handicaps[rows[known], None]) * scales, 0, 1)
        if figures := [column for column, word in enumerate(words) if is_number(word.text)]:
            are_numbers = [is_number(self._vocabulary.words[number]) for number in numbers.tolist()]
            table[np.flatnonzero(are_numbers)[:, None], figures] = 0

        if spelled := [column for column, word in enumerate(words) if word.key]:
            alike = likeness_table([word.key for word in words if word.key], self._forms.keys[numbers].tolist())
            table[:, spelled] = np.maximum(table[:, spelled], _INFLECTED * alike.T)
        table *= np.array([word.guess_share for word in words], np.float32)

        stems, of_word = np.unique(self._vocabulary.stem_of[numbers], return_inverse=True)
        translations = np.array([stem for word in words for stem in word.pooled], int)
        columns = np.repeat(np.arange(len(words)), [len(word.pooled) for word in words])
        places = np.minimum(np.searchsorted(stems, translations), len(stems) - 1)
        occurs = stems[places] == translations
        by_stem = np.zeros((len(stems), len(words)), np.float32)
        by_stem[places[occurs], columns[occurs]] = np.array([w for word in words for w in word.pooled.values()])[occurs]
        result: Floats = np.maximum(table, _INFLECTED * by_stem[of_word])
        for column, word in enumerate(words):
            if word.exact is not None:
                result[numbers == word.exact, column] = 1
        return result
