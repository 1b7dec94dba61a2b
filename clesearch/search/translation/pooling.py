"""From a word's translations to what is searched for: with the compounds that hold them, and with one IDF."""

from collections.abc import Collection, Mapping

import numpy as np

from clesearch.index.store import Index
from clesearch.lucene.query import CONTENTS
from clesearch.search.plan import QueryWord, Reach
from clesearch.search.targets import NO_STEM, NO_TARGETS, Targets
from clesearch.space.base import Space
from clesearch.support.arrays import Floats, unit

_COMPOUNDS = 20
"""That the engine searches for. The scorer knows more."""
_SCORED_COMPOUNDS = 100
_COMPOUND_WEIGHT, _COMPOUND_SURENESS = 0.5, 0.8
_LOWEST_WEIGHT_IN_COMPOUND = 0.5
_PHRASE_WORD_SHARE, _PHRASE_WORD_POWER = 0.7, 0.5


class Pooling:
    def __init__(self, index: Index, space: Space, has_compounds: bool) -> None:
        self._vocabulary, self._words = index.vocabulary, index.centred_words(space)
        self._affixes = index.affixes if has_compounds else None
        self._is_of_pyserini = index.analysis.field == CONTENTS
        phrases = index.phrases(space)
        first, second = self._vocabulary.stem_of[phrases.words[:, ::2]].T
        self._phrase_keys, self._phrase_shares = first.astype(np.int64) << 32 | second, phrases.shares  # they rise

    def word(
        self,
        text: str,
        vector: Floats,
        reach: Reach,
        targets: Targets,
        absent: Mapping[str, float],
        off: Collection[int] = (),
    ) -> QueryWord:
        """`absent` are stems that occur at most within others, and `off` those that the user has switched off."""
        vocabulary, weighted = self._vocabulary, targets.at(targets.weight > 0)
        compounds = self._compounds(weighted, absent)
        if off:
            compounds = compounds.at(~np.isin(compounds.stem, list(off)))
        pooled = self._for_the_engine(Targets.joined([weighted, compounds.at(slice(_COMPOUNDS))]))
        stems, weights = np.fromiter(pooled, int), np.fromiter(pooled.values(), float)
        weights /= weights.max(initial=1e-9)
        documents = min(max(vocabulary.stem_frequency[stems] @ weights, 1), vocabulary.documents)
        return QueryWord(
            text=text,
            times=1,
            vector=vector,
            reach=reach,
            targets=Targets.joined([targets, compounds]),
            pooled=pooled,
            unlisted=[term for stem in absent for term in stem.split()] if self._is_of_pyserini else [],
            idf=float(vocabulary.idf(documents)),
            share=max(float(vocabulary.stem_counts[stems] @ weights), 1) / max(vocabulary.total_count, 1),
            corrected=None,
        )

    def vector_of(self, targets: Targets) -> Floats:
        """The weighted mean of these translations."""
        rows = self._words.row_of[self._vocabulary.commonest_word[targets.stem]]
        return unit(targets.weight[rows >= 0] @ self._words.vectors[rows[rows >= 0]])

    def _for_the_engine(self, targets: Targets) -> dict[int, float]:
        """An engine has no positions, so a phrase is its two words, each as far as it predicts the phrase."""
        stems, weights = targets.stem, targets.weight
        if len(phrases := np.flatnonzero(targets.second != NO_STEM)):
            keys = stems[phrases].astype(np.int64) << 32 | targets.second[phrases]
            shares = self._phrase_shares[np.searchsorted(self._phrase_keys, keys)]
            halves = weights[phrases, None] * _PHRASE_WORD_SHARE * shares**_PHRASE_WORD_POWER
            stems, weights = np.append(stems, targets.second[phrases]), np.append(weights, halves[:, 1])
            weights[phrases] = halves[:, 0]
        order = np.argsort(weights, kind="stable")  # so that a stem keeps its highest
        return dict(zip(stems[order].tolist(), weights[order].tolist(), strict=True))

    def _compounds(self, targets: Targets, absent: Mapping[str, float]) -> Targets:
        """Those of the best translation first."""
        if self._affixes is None:
            return NO_TARGETS
        found = []
        for stem, weight in absent.items():
            if weight >= _LOWEST_WEIGHT_IN_COMPOUND and len(stems := self._affixes.containers_of_absent(stem)):
                found.append(Targets.certain(dict.fromkeys(stems.tolist(), weight)))
        parts = np.flatnonzero((targets.second == NO_STEM) & (targets.weight >= _LOWEST_WEIGHT_IN_COMPOUND))
        parts = parts[np.argsort(-targets.weight[parts], kind="stable")]
        stems, counts = self._affixes.containers(targets.stem[parts])
        if len(stems):
            parts = np.repeat(parts, counts)[:_SCORED_COMPOUNDS]
            found.append(Targets.of_stems(stems[:_SCORED_COMPOUNDS], targets.weight[parts], targets.sureness[parts]))
        return Targets.joined(found).scaled(_COMPOUND_WEIGHT, _COMPOUND_SURENESS)
