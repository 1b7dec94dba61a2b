from typing import NamedTuple

import numpy as np
import pytest
import torch

from clesearch.space.vectors import WordVectors
from clesearch.text.languages import find_language

ALPHABETS = {"en": "abcdefgh", "de": "ijklmnop", "it": "qrstuvwx"}


class World(NamedTuple):
    """Languages that are noisy rotations of the same meanings. No two have a letter or an order of rows in common."""

    sides: dict
    words: dict
    """Each language's words in the order of the meanings."""

    def pairs(self, source="en", target="de"):
        return list(zip(self.words[source], self.words[target], strict=True))

    def accuracy(self, space, source="en", target="de", start=100):
        """The share of words, from meaning `start` on, whose nearest by cosine is their translation."""
        x, y = (space.sides[code].matrix[space.sides[code].rows(self.words[code])] for code in (source, target))
        best = (x @ y.T / np.linalg.norm(y, axis=1)).argmax(axis=1)
        return np.mean((best == np.arange(len(x)))[start:])

    def respelled(self, code, spellings):
        """With the words of some meanings, given by number, spelled anew."""
        new = {self.words[code][meaning]: word for meaning, word in spellings.items()}
        side = self.sides[code]
        side = WordVectors(side.language, [new.get(word, word) for word in side.words], side.matrix)
        return World(self.sides | {code: side}, self.words | {code: [new.get(word, word) for word in self.words[code]]})


def plant(size=600, dimension=8, seed=0, related=True):
    """Clusters of unequal weight on axes of unequal spread, so that the shape alone shows a rotation."""
    rng = np.random.default_rng(seed)

    def draw_meanings():
        odds = 1 / np.arange(1, 13)
        centres = rng.normal(size=(12, dimension))[rng.choice(12, size, p=odds / odds.sum())]
        return (centres + 0.45 * rng.normal(size=centres.shape)) * np.linspace(1.3, 0.5, dimension)

    meanings, sides, words = draw_meanings(), {}, {}
    for code, letters in ALPHABETS.items():
        rotation = np.linalg.qr(rng.normal(size=(dimension, dimension)))[0]
        rotation[:, 0] *= np.sign(np.linalg.det(rotation))  # MUSE starts from I, and cannot reach a reflection
        matrix = ((meanings if related else draw_meanings()) + 0.03 * rng.normal(size=meanings.shape)) @ rotation
        words[code] = ["".join(letters[int(digit)] for digit in f"{meaning:04o}") for meaning in range(size)]
        order = rng.permutation(size)
        sides[code] = WordVectors(find_language(code), [words[code][i] for i in order], matrix[order].astype("f4"))
    return World(sides, words)


@pytest.fixture(autouse=True)
def one_torch_thread():
    """On a busy machine, threads that wait for each other make these tiny products fifty times as slow."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="session", name="plant")
def plant_fixture():
    return plant


@pytest.fixture(scope="session")
def world():
    return plant()


@pytest.fixture(scope="session")
def brief():
    """Options by method, for tests that need a run to end but not to succeed."""
    return {
        "vecmap": {"patience": 2},
        "muse": {"epochs": 2, "epoch_size": 320, "hidden": 16, "refinements": 1},
        "icp": {"restarts": 2, "epochs": 2, "full_epochs": 2, "mutual_epochs": 2, "refinements": 1},
    }
