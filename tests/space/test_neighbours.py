import numpy as np
import pytest

from clesearch.space.neighbours import nearest


def normal(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


@pytest.mark.parametrize("penalised", [False, True])
@pytest.mark.parametrize(("size", "k"), [(1, 1), (3, 10), (200, 5), (2048, 1), (5003, 10)])
@pytest.mark.parametrize("count", [50, 1500])
def test_equals_brute_force(count, size, k, penalised):
    queries, keys, penalty = normal(0, count, 12), normal(1, size, 12), normal(2, size) if penalised else None
    exact = queries.astype(float) @ keys.T - (penalty if penalised else 0)
    rows, scores = nearest(queries, keys, k, penalty)
    assert np.array_equal(rows, np.argsort(-exact)[:, :k])
    assert scores == pytest.approx(-np.sort(-exact)[:, :k], abs=1e-4)


def test_result_does_not_depend_on_the_other_queries():
    queries, keys = normal(0, 300, 300), normal(1, 3000, 300)
    alone = [nearest(query[None], keys, 3) for query in queries]
    for together, parts in zip(nearest(queries, keys, 3), zip(*alone, strict=True), strict=True):
        assert np.array_equal(together, np.vstack(parts))


@pytest.mark.parametrize("copies", [2, 30])
@pytest.mark.parametrize("count", [1, 200])
def test_ties_go_to_the_earlier_key(count, copies):
    keys = normal(0, 3000, 8) / 10
    tied = np.sort(np.random.default_rng(0).choice(3000, copies, replace=False))
    keys[tied] = 1
    assert nearest(np.ones((count, 8), np.float32), keys, 2)[0].tolist() == [tied[:2].tolist()] * count


def test_coarse_search_finds_the_same_neighbours_at_their_exact_scores():
    queries, keys = normal(0, 300, 300), normal(1, 5000, 300)
    (rows, scores), (exact_rows, exact_scores) = nearest(queries, keys, 5, coarse=True), nearest(queries, keys, 5)
    assert np.array_equal(rows, exact_rows)
    assert scores == pytest.approx(exact_scores, abs=1e-3)


def test_no_keys_give_no_neighbours():
    assert nearest(normal(0, 2, 4), normal(1, 0, 4), 3)[0].shape == (2, 0)
