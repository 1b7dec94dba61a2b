"""Splitting compounds into words of a vocabulary, by their frequencies (after Koehn and Knight 2003)."""

from collections.abc import Callable, Mapping, Sequence

from clesearch.text.languages import Language

_SHORTEST_PART = 3
_LONGEST_COMPOUND = 60

# What may stand between two parts, and what the first may have lost: Arbeit-s-zeit, Schul(e)-buch.
_JOINTS = {
    "de": (("s", "es", "n", "en", "er"), ("e", "en")),
    "nl": (("s", "e", "en"), ("en",)),
    "af": (("s", "e"), ()),
    "da": (("s", "e"), ()),
    "no": (("s", "e"), ()),
    "sv": (("s",), ("a", "e")),
    "is": (("s", "a", "ar"), ()),
    "fi": (("n",), ()),
    "et": ((), ()),
    "hu": ((), ()),
}


def compound_splitter(
    language: Language, numbers: Mapping[str, int], frequency: Sequence[int]
) -> Callable[[str], tuple[int, int] | None] | None:
    """None for a language that does not write compounds as one word. `frequency` is by word number."""
    if language.code not in _JOINTS:
        return None
    joints, losses = _JOINTS[language.code]
    number_of = numbers.get

    def split(word: str) -> tuple[int, int] | None:
        """The two words, shorter first, with the highest product of frequencies, if that beats the whole's square."""
        if not 2 * _SHORTEST_PART < len(word) <= _LONGEST_COMPOUND or not word.isalpha():
            return None
        best, highest = None, frequency[numbers[word]] ** 2
        for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART):
            if (head := number_of(word[cut:])) is not None:
                start = word[:cut]
                forms = [start, *[start[: -len(joint)] for joint in joints if start.endswith(joint)]]
                for form in forms + [start + loss for loss in losses if cut > _SHORTEST_PART]:
                    first = number_of(form)
                    if (
                        first is not None
                        and frequency[first] * frequency[head] > highest
                        and len(form) >= _SHORTEST_PART
                    ):
                        highest = frequency[first] * frequency[head]
                        best = (first, head) if len(form) <= len(word) - cut else (head, first)
        return best

    return split
