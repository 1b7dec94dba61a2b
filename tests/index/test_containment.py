from random import Random

import pytest

from clesearch.index.containment import Texts


@pytest.mark.parametrize("at_end", [False, True])
@pytest.mark.parametrize("count", [0, 1, 300])
def test_pairs_are_those_that_comparing_all_gives(at_end, count):
    rng = Random(count)

    def texts(size):
        return list(dict.fromkeys("".join(rng.choices("ab中😀", k=rng.randrange(7))) for _ in range(size)))

    parts, wholes = texts(count), texts(300)
    holds = str.endswith if at_end else str.startswith
    expected = [(part, whole) for part in parts for whole in wholes if part not in ("", whole) and holds(whole, part)]
    found = zip(*Texts(wholes).containing(Texts(parts), at_end), strict=True)
    assert sorted((parts[part], wholes[whole]) for part, whole in found) == sorted(expected)
    assert not len(Texts([]).containing(Texts(parts), at_end).parts)
