"""Each piece against its formula, written out the slow way."""

import numpy as np
import pytest
import torch
from scipy.linalg import eigh, orthogonal_procrustes, sqrtm

from clesearch import make_method
from clesearch.align import contrast, proc_b, rcsls
from clesearch.align.adversary import Discriminator
from clesearch.align.induce import Matcher, both_ways, mutual
from clesearch.align.maps import reweighted
from clesearch.space.vectors import WordVectors
from clesearch.text.languages import find_language


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def paired(rng):
    """Off centre, and far from isometric, so that the methods disagree."""
    x = rng.normal(size=(80, 5)) * [3, 2, 1, 1, 0.5] + 1
    y = x @ rng.normal(size=(5, 5)) + rng.normal(size=x.shape) - 2
    return x.astype(np.float32), y.astype(np.float32)


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def directions(rng, count, dimension=6):
    return unit(rng.standard_normal((count, dimension), np.float32))


def finite_differences(loss, w, step=1e-6):
    w, slopes = w.astype(float), np.zeros(w.shape)
    for cell in np.ndindex(w.shape):
        nudge = np.zeros(w.shape)
        nudge[cell] = step
        slopes[cell] = (loss(w + nudge) - loss(w - nudge)) / (2 * step)
    return slopes


def fit(method, x, y, count, **options):
    """With the first `count` rows as the dictionary."""
    sides = (WordVectors(find_language(code), list(map(str, range(len(m)))), m) for code, m in (("en", x), ("de", y)))
    return make_method(method, options=options).fit(*sides, np.column_stack([np.arange(count)] * 2))


def assert_same_but_for_signs(found, expected):
    """A singular vector's sign is free, but must be the same on both sides."""
    found, expected = np.vstack(found), np.vstack(expected)
    assert found * np.sign((found * expected).sum(axis=0)) == pytest.approx(expected, abs=2e-3)


def inverse_root(matrix):
    return np.linalg.inv(sqrtm(matrix.astype(float)))


@pytest.mark.parametrize(("method", "prepare"), [("proc", np.asarray), ("cl-wt", unit)])
def test_procrustes_on_raw_or_unit_vectors(paired, method, prepare):
    x, y = paired
    mapped_x, mapped_y = fit(method, x, y, 60)
    assert mapped_x == pytest.approx(x @ orthogonal_procrustes(prepare(x[:60]), prepare(y[:60]))[0], abs=1e-3)
    assert np.array_equal(mapped_y, y)


def test_the_authors_cca_is_two_rotations(paired):
    x, y = paired
    a, b = x[:60], y[:60]
    u, _, vt = np.linalg.svd(inverse_root(a.T @ a) @ a.T @ b @ inverse_root(b.T @ b))
    assert_same_but_for_signs(fit("cca", x, y, 60), (x @ u, y @ vt.T))


def test_textbook_cca_gives_white_variates_with_the_canonical_correlations(paired):
    x, y = paired
    c = np.cov(x[:60].T, y[:60].T, bias=True)
    squares = eigh(c[:5, 5:] @ np.linalg.inv(c[5:, 5:]) @ c[5:, :5], c[:5, :5], eigvals_only=True)
    correlations = np.diag(np.sqrt(squares[::-1]))
    variates = np.hstack(fit("cca", x, y, 60, textbook=True))[:60]
    assert variates.mean(axis=0) == pytest.approx(0, abs=1e-4)
    expected = np.block([[np.eye(5), correlations], [correlations, np.eye(5)]])
    assert variates.T @ variates / 60 == pytest.approx(expected, abs=1e-3)


def test_reweighting(paired):
    x, y = paired
    a, b = inverse_root(x.T @ x), inverse_root(y.T @ y)
    u, s, vt = np.linalg.svd((x @ a).T @ y @ b)
    expected = [w @ q @ np.diag(s**0.5) @ q.T @ np.linalg.inv(w) @ q for w, q in ((a, u), (b, vt.T))]
    assert_same_but_for_signs(reweighted(x, y), expected)


def rcsls_loss(w, x, y, sources, targets, k):
    near_targets = np.sort(x @ w @ targets.T, axis=1)[:, -k:].mean(axis=1)
    near_sources = np.sort(y @ (sources @ w).T, axis=1)[:, -k:].mean(axis=1)
    return -np.mean(2 * (x @ w * y).sum(axis=1) - near_targets - near_sources)


def test_rcsls_gradient(rng):
    sources, targets, w = directions(rng, 70), directions(rng, 90), directions(rng, 6)
    problem = sources[:20], targets[:20], sources, targets, 4
    loss, gradient = rcsls.loss_and_gradient(w, *problem)
    assert loss == pytest.approx(rcsls_loss(w, *problem), abs=1e-5)
    assert gradient == pytest.approx(finite_differences(lambda w: rcsls_loss(w, *problem), w), abs=1e-4)


def test_rcsls_undoes_a_step_that_raises_the_loss(paired, monkeypatch):
    losses, tried = iter([5, 6, 4]), []

    def scripted(w, *_):
        tried.append(w.copy())
        return next(losses), np.eye(5, dtype=np.float32) * len(tried)

    monkeypatch.setattr(rcsls, "loss_and_gradient", scripted)
    fit("rcsls", *paired, 60, rate=8, iterations=2)
    assert tried[1] == pytest.approx(tried[0] - 8 * np.eye(5))
    assert tried[2] == pytest.approx(tried[0] - 4 * np.eye(5))


def test_contrastive_gradients(rng):
    x, y, a, b = (directions(rng, count) for count in (30, 40, 6, 6))
    pairs = np.column_stack([rng.integers(30, size=15), rng.integers(40, size=15)])
    rival_x, rival_y = rng.integers(30, size=(15, 4)), rng.integers(40, size=(15, 4))
    rival_x[:5, 0], rival_y[3:8, 1] = pairs[:5, 0], pairs[3:8, 1]  # a word's nearest often include its partner

    def info_nce(a, b):
        odds = np.exp(unit(x.astype(float) @ a) @ unit(y.astype(float) @ b).T / 0.2)
        shares = [
            odds[s, t] / (odds[s, t] + odds[xs[xs != s], t].sum() + odds[s, ys[ys != t]].sum())
            for (s, t), xs, ys in zip(pairs, rival_x, rival_y, strict=True)
        ]
        return -0.2 * np.log(shares).mean()

    loss, (by_a, by_b) = contrast.loss_and_gradients(x, y, (a, b), pairs, rival_x, rival_y, 0.2)
    assert loss == pytest.approx(info_nce(a, b), abs=1e-5)
    assert by_a == pytest.approx(finite_differences(lambda w: info_nce(w, b), a), abs=1e-4)
    assert by_b == pytest.approx(finite_differences(lambda w: info_nce(a, w), b), abs=1e-4)


def test_the_discriminator_agrees_with_autograd():
    random = torch.Generator().manual_seed(0)
    discriminator = Discriminator([6, 9, 7, 1], random, torch.device("cpu"))
    inputs, labels = torch.randn(10, 6, generator=random), torch.tensor([[0.9]] * 5 + [[0.1]] * 5)
    leaves = [t.clone().requires_grad_() for t in (inputs, *(t for layer in discriminator.layers for t in layer))]
    x, w1, b1, w2, b2, w3, b3 = leaves
    leaky = torch.nn.LeakyReLU(0.2)
    torch.nn.BCELoss()(torch.sigmoid(leaky(leaky(x @ w1 + b1) @ w2 + b2) @ w3 + b3), labels).backward()

    torch.testing.assert_close(discriminator.input_gradient(inputs, labels), x.grad, rtol=1e-4, atol=1e-8)
    discriminator.learn(inputs, labels, 0.5)
    learned = [t for layer in discriminator.layers for t in layer]
    torch.testing.assert_close(learned, [t - 0.5 * t.grad for t in leaves[1:]], rtol=1e-5, atol=1e-7)


@pytest.mark.parametrize("step", [7, 50, 10_000])
@pytest.mark.parametrize("added", [0, 1, 25, 1_000])
def test_proc_b_stops_early_without_missing_a_pair(rng, monkeypatch, step, added):
    monkeypatch.setattr(proc_b, "_STEP", step)
    x, y = directions(rng, 300) * rng.uniform(0.5, 2, (300, 1)).astype(np.float32), directions(rng, 260)
    cosines = unit(x @ orthogonal_procrustes(x[:10], y[:10])[0]) @ y.T
    found = [(s, t) for s, t in enumerate(cosines.argmax(axis=1)) if cosines[:, t].argmax() == s]
    sources, targets = np.array([(row, row) for row in range(10)] + sorted(found, key=sum)[:added]).T
    expected = x @ orthogonal_procrustes(x[sources], y[targets])[0]
    assert fit("proc-b", x, y, 10, size=10 + added)[0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("width", [32, 1_000])
@pytest.mark.parametrize("coarse", [False, True])
def test_the_matcher_ranks_as_csls_while_the_vectors_move(rng, width, coarse):
    x, y, match = directions(rng, 200), directions(rng, 170), Matcher(width, coarse=coarse)
    for distance in (0, 0.02, 5):  # new lists, the same lists scored again, new lists
        x = unit(x + distance * directions(rng, 200))
        cosines = x @ y.T
        r_x, r_y = np.sort(cosines, axis=1)[:, -10:].mean(axis=1), np.sort(cosines, axis=0)[-10:].mean(axis=0)
        csls = 2 * cosines - r_x[:, None] - r_y
        for found, cosine, score, r in zip(match(x, y), (cosines, cosines.T), (csls, csls.T), (r_x, r_y), strict=True):
            assert np.array_equal(found.best(), score.argmax(axis=1))
            assert np.allclose(found.cosines, np.take_along_axis(cosine, found.rows, 1), atol=1e-5)
            assert np.allclose(2 * found.scores - r[:, None], np.take_along_axis(score, found.rows, 1), atol=1e-5)


def test_pairs_from_matches():
    forward, backward = np.array([1, 1, 0]), np.array([2, 0])
    assert mutual(forward, backward).tolist() == [[0, 1], [2, 0]]
    assert sorted(both_ways(forward, backward).tolist()) == [[0, 1], [0, 1], [1, 1], [2, 0], [2, 0]]
