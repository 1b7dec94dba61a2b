"""Whether systems differ from a baseline: the paired t-test over topics, with Holm's (1979) correction."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.special import stdtr

ALPHA = 0.05
TEST = f"two-sided paired t-test, Holm-corrected p < {ALPHA}"

_ROUNDING = 1e-12  # the same value, summed in another order, is a tie

Name = TypeVar("Name", bound=Hashable)


class Comparison(NamedTuple):
    difference: float
    """The mean over the topics of system minus baseline."""
    p: float
    corrected_p: float
    wins: int
    ties: int
    losses: int

    @property
    def verdict(self) -> int:
        """1 for a significant gain, -1 for a significant loss, else 0."""
        return int(np.sign(self.difference)) if self.corrected_p < ALPHA else 0

    @property
    def record(self) -> str:
        return f"{self.wins}/{self.ties}/{self.losses}"


def compare(baseline: Mapping[str, float], systems: Mapping[Name, Mapping[str, float]]) -> dict[Name, Comparison]:
    """Each system against the baseline, from values by topic. `systems` is the family for the correction.

    A topic that one side lacks counts as zero there, as a topic without results does.
    """
    tests = {name: _test(differences(baseline, values)) for name, values in systems.items()}
    corrected = holm([test.p for test in tests.values()])
    return {name: test._replace(corrected_p=p) for (name, test), p in zip(tests.items(), corrected, strict=True)}


def differences(baseline: Mapping[str, float], system: Mapping[str, float]) -> dict[str, float]:
    """System minus baseline, by topic."""
    exact = {topic: system.get(topic, 0.0) - baseline.get(topic, 0.0) for topic in {**baseline, **system}}
    return {topic: value if abs(value) > _ROUNDING else 0.0 for topic, value in exact.items()}


def holm(p: Sequence[float]) -> list[float]:
    """The i-th smallest of m values becomes the largest (m - j + 1) p_j for j ≤ i, and at most 1."""
    corrected, largest = [1.0] * len(p), 0.0
    for rank, position in enumerate(sorted(range(len(p)), key=p.__getitem__)):
        largest = max(largest, (len(p) - rank) * p[position])
        corrected[position] = min(largest, 1.0)
    return corrected


def format_p(p: float) -> str:
    return "<0.0001" if p < 0.0001 else f"{p:.4f}"


def _test(by_topic: Mapping[str, float]) -> Comparison:
    """t = mean(d) / (sd(d) / √n), with n - 1 degrees of freedom.

    If all differences are equal, t is undefined, and p is the chance 2^(1 - n) that n signs agree. So one topic gives
    1, and a handful proves nothing.
    """
    d, n = np.array(list(by_topic.values())), len(by_topic)
    if not d.any():
        return Comparison(0.0, 1.0, 1.0, 0, n, 0)
    if np.ptp(d) <= _ROUNDING:
        p = 2.0 ** (1 - n)
    else:
        p = float(2 * stdtr(n - 1, -abs(d.mean()) / (d.std(ddof=1) / np.sqrt(n))))
    return Comparison(float(d.mean()), p, p, int((d > 0).sum()), int((d == 0).sum()), int((d < 0).sum()))
