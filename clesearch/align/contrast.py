"""Contrastive refinement of two linear maps, after stage C1 of Li et al. (ACL 2022)."""

import numpy as np

from clesearch.space.neighbours import nearest, pair_scores
from clesearch.support.arrays import Floats, Ints, lengths, unit
from clesearch.support.progress import progress

Maps = tuple[Floats, Floats]

_RIVALS = 32
_STEPS_WITH_SAME_RIVALS = 5
_MOMENTUM = 0.5


def refine(x: Floats, y: Floats, maps: Maps, pairs: Ints, steps: int, rate: float, temperature: float) -> Maps:
    """Gradient descent with momentum on `loss_and_gradients`. A word's rivals are its nearest in the other language."""
    velocities = [np.zeros_like(w) for w in maps]
    for step in progress("contrasting", "steps", range(steps)):
        if step % _STEPS_WITH_SAME_RIVALS == 0:
            u, v = unit(x @ maps[0]), unit(y @ maps[1])
            rival_x = nearest(v[pairs[:, 1]], u, _RIVALS, coarse=True)[0]
            rival_y = nearest(u[pairs[:, 0]], v, _RIVALS, coarse=True)[0]
        gradients = loss_and_gradients(x, y, maps, pairs, rival_x, rival_y, temperature)[1]
        velocities = [_MOMENTUM * old - rate * gradient for old, gradient in zip(velocities, gradients, strict=True)]
        maps = maps[0] + velocities[0], maps[1] + velocities[1]
    return maps


def loss_and_gradients(
    x: Floats, y: Floats, maps: Maps, pairs: Ints, rival_x: Ints, rival_y: Ints, temperature: float
) -> tuple[float, Maps]:
    """InfoNCE: the mean of −τ·ln softmax(cos/τ) for a pair, against each of its words joined with the other's rivals.

    `pairs` is n×2, and `rival_x` and `rival_y` are n×k rows of x and of y.
    """
    from scipy.sparse import csr_array

    images = x @ maps[0], y @ maps[1]
    u, v = unit(images[0]), unit(images[1])
    sources, targets = pairs[:, :1], pairs[:, 1:]
    rows = np.hstack([sources, np.broadcast_to(sources, rival_y.shape), rival_x])
    columns = np.hstack([targets, rival_y, np.broadcast_to(targets, rival_x.shape)])
    from_source = pair_scores(u[pairs[:, 0]], v, np.hstack([targets, rival_y]), coarse=True)
    logits = np.hstack([from_source, pair_scores(v[pairs[:, 1]], u, rival_x, coarse=True)]) / temperature
    logits[:, 1:][((rows == sources) & (columns == targets))[:, 1:]] = -np.inf  # a pair is not its own rival
    slopes = np.exp(logits - logits.max(axis=1, keepdims=True))
    slopes /= slopes.sum(axis=1, keepdims=True)
    loss = -temperature * float(np.log(np.maximum(slopes[:, 0], 1e-30)).mean())
    slopes[:, 0] -= 1
    by_cosine = csr_array((slopes.ravel() / len(pairs), (rows.ravel(), columns.ravel())), (len(x), len(y)))

    def by_map(vectors: Floats, image: Floats, direction: Floats, by_direction: Floats) -> Floats:
        by_direction -= direction * np.vecdot(direction, by_direction)[:, None]
        by_direction /= np.maximum(lengths(image), 1e-12)[:, None]
        return vectors.T @ by_direction

    return loss, (by_map(x, images[0], u, by_cosine @ v), by_map(y, images[1], v, by_cosine.T @ u))
