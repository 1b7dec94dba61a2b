"""What single words of one language mean in another."""

from collections.abc import Sequence

from clesearch.index.centred import centre_of
from clesearch.space.base import Space
from clesearch.space.neighbours import nearest
from clesearch.support.arrays import unit
from clesearch.text.languages import Language


class Meanings:
    def __init__(self, space: Space, source: Language, target: Language) -> None:
        self._space, self._source = space, source
        listed = space.vocabulary(target, 10_000)
        self._words = listed.words
        self._vectors = unit(unit(listed.matrix) - centre_of(unit(listed.matrix)))

    def __call__(self, words: Sequence[str]) -> list[str | None]:
        vectors = unit(self._space.embed(self._source, words))
        rows, cosines = nearest(vectors, self._vectors, 1)
        return [
            self._words[row] if cosine > 0.3 else None for row, cosine in zip(rows[:, 0], cosines[:, 0], strict=True)
        ]
