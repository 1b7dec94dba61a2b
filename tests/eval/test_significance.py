import math

import numpy as np
import pytest
from scipy.stats import ttest_rel

from clesearch.eval.significance import compare, holm

pytestmark = pytest.mark.filterwarnings("error")


def topics(*values):
    return {str(topic): value for topic, value in enumerate(values)}


def test_p_from_the_closed_form_for_two_degrees_of_freedom():
    # Differences 0.1, 0.2, 0.3: t = 0.2 / (0.1 / √3), and p = 1 - t / √(t² + 2).
    test = compare(topics(0.5, 0.1, 0.2), {"a": topics(0.6, 0.3, 0.5)})["a"]
    p = 1 - math.sqrt(12 / 14)
    assert test == pytest.approx((0.2, p, p, 3, 0, 0))
    assert test.verdict == 0


def test_topics_are_paired_by_id_and_p_is_that_of_ttest_rel():
    a, b = np.random.default_rng(0).random((2, 40))
    test = compare(topics(*a), {"b": dict(reversed(topics(*b).items()))})["b"]
    assert test.p == pytest.approx(ttest_rel(b, a).pvalue)
    assert (test.wins, test.losses) == (sum(b > a), sum(b < a))


def test_holm_by_hand():
    assert holm([0.04, 0.01, 0.03, 0.005]) == pytest.approx([0.06, 0.03, 0.06, 0.02])
    assert holm([0.6, 0.7]) == [1, 1]
    assert holm([]) == []


def test_the_verdict_follows_the_corrected_p():
    low, high = topics(0, 0, 0), topics(0.2, 0.3, 0.4)  # p = 1 - √(27 / 29) = 0.035
    assert compare(low, {"a": high})["a"].verdict == 1
    assert compare(high, {"a": low})["a"].verdict == -1
    among_two = compare(low, {"a": high, "b": low})["a"]
    assert among_two.corrected_p == pytest.approx(2 * (1 - math.sqrt(27 / 29)))
    assert among_two.verdict == 0


@pytest.mark.parametrize(
    ("baseline", "system", "expected"),
    [
        ((0.1, 0.3), (0.1, 0.1 + 0.2), (0, 1, 1, 0, 2, 0)),
        ((0.1, 0.2, 0.7), (0.2, 0.3, 0.8), (0.1, 0.25, 0.25, 3, 0, 0)),
        ((1,) * 10, (0,) * 10, (-1, 1 / 512, 1 / 512, 0, 0, 10)),
        ((0.2,), (0.9,), (0.7, 1, 1, 1, 0, 0)),
        ((0.5, 0.5), (1,), (0, 1, 1, 1, 0, 1)),
        ((), (), (0, 1, 1, 0, 0, 0)),
    ],
    ids=["identical", "constant gain", "constant loss", "one topic", "missing topic", "no topic"],
)
def test_degenerate_cases(baseline, system, expected):
    assert compare(topics(*baseline), {"a": topics(*system)})["a"] == pytest.approx(expected)
