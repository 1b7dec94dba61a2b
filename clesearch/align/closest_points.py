"""ICP's inner loop, for many restarts at once. Importing this module loads torch."""

import numpy as np
import torch
from torch import Tensor

from clesearch.align.device import find_device
from clesearch.space.neighbours import nearest
from clesearch.support.arrays import Floats, Ints
from clesearch.support.progress import progress


class ClosestPoints:
    """Maps are 2×R×d×d: Tx and Ty for each of R restarts. Matches are 2×R×n: a y for each x, and an x for each y."""

    def __init__(self, batch_size: int, rate: float, cycle: float, device: str, random: np.random.Generator) -> None:
        self._batch_size, self._rate, self._cycle = batch_size, rate, cycle
        self._device = find_device("cpu" if device == "auto" else device)  # its many small steps are no faster on a GPU
        self._random = random

    def run(
        self,
        x: Floats,
        y: Floats,
        maps: Floats,
        epochs: int,
        label: str,
        only_mutual: bool = False,
    ) -> Floats:
        """The maps after `epochs`, for n×d points x and y."""
        points = torch.tensor(np.stack([x, y]), device=self._device)
        for _ in progress(label, "epochs", range(epochs)):
            matches = self.match(x, y, maps)[0]
            words = np.broadcast_to(np.arange(len(x)), matches.shape)
            if only_mutual:  # with one restart; both directions have equally many
                is_mutual = np.take_along_axis(matches[::-1], matches, axis=2) == words
                words, matches = words[is_mutual].reshape(2, 1, -1), matches[is_mutual].reshape(2, 1, -1)
            order = self._random.random(words.shape).argsort(axis=2)
            maps = self._train(points, maps, np.take_along_axis(words, order, 2), np.take_along_axis(matches, order, 2))
        return maps

    def match(self, x: Floats, y: Floats, maps: Floats) -> tuple[Ints, Floats]:
        """Each x with the y whose yTy is nearest, and the reverse; and the mean squared distances, 2×R."""
        matches, distances = np.empty((*maps.shape[:2], len(x)), np.int64), np.empty(maps.shape[:2], np.float32)
        for side, restart in np.ndindex(distances.shape):
            own, other = (x, y) if side == 0 else (y, x)
            images = other @ maps[1 - side, restart]
            rows, scores = nearest(own, images, 1, np.vecdot(images, images) / 2, coarse=True)
            matches[side, restart] = rows[:, 0]
            distances[side, restart] = np.mean(np.vecdot(own, own) - 2 * scores[:, 0])
        return matches, distances

    def _train(self, points: Tensor, maps: Floats, words: Ints, matches: Ints) -> Floats:
        """One pass of Adam over ½‖xTx − y‖² + ½‖yTy − x‖² + cycle·(½‖xTxTy − x‖² + ½‖yTyTx − y‖²).

        Tx learns from the x that each y chose, and Ty from the y that each x chose.
        """
        learned = torch.tensor(maps, device=self._device, requires_grad=True)
        adam = torch.optim.Adam([learned], lr=self._rate, betas=(0.5, 0.999))
        sides = torch.arange(2, device=self._device)[:, None, None]
        goals, chosen = (torch.tensor(rows, device=self._device).flip(0) for rows in (words, matches))
        for goal, start in zip(
            torch.split(goals, self._batch_size, 2), torch.split(chosen, self._batch_size, 2), strict=True
        ):
            inputs = points[sides, start]
            images = inputs @ learned
            errors = (images - points[1 - sides, goal]).square().sum()
            cycles = (images @ learned.flip(0) - inputs).square().sum()
            adam.zero_grad()
            torch.autograd.backward((errors + self._cycle * cycles) / (2 * goal.shape[2]))
            adam.step()
        return learned.detach().cpu().numpy()
