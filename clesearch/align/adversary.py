"""MUSE's two players. Importing this module loads torch."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

from clesearch.align.device import find_device
from clesearch.support.arrays import Floats
from clesearch.support.errors import InputError

_SLOPE = 0.2
_DRAWN_AHEAD = 50
_THREADS_FROM = 512


class Game(Protocol):
    @property
    def batch_size(self) -> int: ...
    @property
    def hidden(self) -> int: ...
    @property
    def discriminator_steps(self) -> int: ...
    @property
    def dropout(self) -> float: ...
    @property
    def smoothing(self) -> float: ...
    @property
    def rate(self) -> float: ...
    @property
    def beta(self) -> float: ...
    @property
    def seed(self) -> int: ...
    @property
    def device(self) -> str: ...


class Discriminator:
    """Two hidden layers with leaky ReLU, under plain SGD on the cross-entropy.

    The gradient is written out, and each update fused with its product: at 64 rows, autograd costs more than the work.
    """

    def __init__(self, sizes: list[int], random: torch.Generator, device: torch.device) -> None:
        def uniform(inputs: int, *shape: int) -> Tensor:
            return torch.rand(shape, generator=random).mul_(2).sub_(1).mul_(inputs**-0.5).to(device)

        self.layers = [
            (uniform(inputs, inputs, outputs), uniform(inputs, outputs)) for inputs, outputs in pairwise(sizes)
        ]

    def learn(self, inputs: Tensor, labels: Tensor, rate: float) -> None:
        activations, error = self._forward(inputs, labels)
        for depth in reversed(range(len(self.layers))):
            weight, bias = self.layers[depth]
            below = self._backward(error, depth, activations) if depth else error
            weight.addmm_(activations[depth].T, error, alpha=-rate)
            bias.sub_(error.sum(dim=0), alpha=rate)
            error = below

    def input_gradient(self, inputs: Tensor, labels: Tensor) -> Tensor:
        activations, error = self._forward(inputs, labels)
        for depth in reversed(range(len(self.layers))):
            error = self._backward(error, depth, activations)
        return error

    def _forward(self, inputs: Tensor, labels: Tensor) -> tuple[list[Tensor], Tensor]:
        """Each layer's input, and the mean loss's gradient at the logits."""
        activations = [inputs]
        for weight, bias in self.layers[:-1]:
            activations.append(torch.nn.functional.leaky_relu_(torch.addmm(bias, activations[-1], weight), _SLOPE))
        weight, bias = self.layers[-1]
        return activations, torch.addmm(bias, activations[-1], weight).sigmoid_().sub_(labels).div_(len(inputs))

    def _backward(self, error: Tensor, depth: int, activations: list[Tensor]) -> Tensor:
        error = error @ self.layers[depth][0].T
        if depth:
            error = torch.ops.aten.leaky_relu_backward(error, activations[depth], _SLOPE, True)
        return error


class Adversary:
    def __init__(self, x: Floats, y: Floats, game: Game) -> None:
        self._game = game
        self._device = device = find_device(game.device)
        self._x, self._y = torch.tensor(x, device=device), torch.tensor(y, device=device)
        self._random = np.random.default_rng(game.seed)
        sizes = [x.shape[1], game.hidden, game.hidden, 1]
        self._discriminator = Discriminator(sizes, torch.Generator().manual_seed(game.seed), device)
        self._w = torch.eye(x.shape[1], device=device)
        self._labels = torch.tensor([1 - game.smoothing, game.smoothing], device=device).repeat_interleave(
            game.batch_size
        )[:, None]

    def train(self, iterations: int, map_rate: float, report: Callable[[int], object]) -> Floats:
        # Small steps gain nothing from threads, which stall each other as soon as another program wants a core.
        with torch.inference_mode(), _threads(1 if self._game.hidden < _THREADS_FROM else torch.get_num_threads()):
            for start in range(0, iterations, _DRAWN_AHEAD):
                count = min(_DRAWN_AHEAD, iterations - start)
                for x, y, mask in zip(*self._draw(count), strict=True):
                    self._iterate(x, y, mask, map_rate)
                report(count)
            if not self._w.isfinite().all():
                raise InputError("muse diverged on these vectors; try --option centre=true, or a lower rate")
            return self._w.cpu().numpy().copy()

    def _draw(self, iterations: int) -> tuple[Tensor, Tensor, Tensor]:
        """Source words, target words and dropout masks, for each step of each iteration."""
        game = self._game
        shape = (iterations, game.discriminator_steps + 1, game.batch_size)
        x, y = (
            side[torch.from_numpy(self._random.integers(len(side), size=shape)).to(self._device)]
            for side in (self._x, self._y)
        )
        noise = self._random.integers(
            1 << 16, size=(iterations, shape[1] - 1, 2 * shape[2], x.shape[-1]), dtype=np.uint16
        )
        kept = torch.from_numpy(noise >= round(game.dropout * (1 << 16))).to(self._device)
        return x, y, kept * (1 / max(1 - game.dropout, 1e-6))

    def _iterate(self, x: Tensor, y: Tensor, mask: Tensor, map_rate: float) -> None:
        game, w = self._game, self._w
        batches = torch.cat([x @ w, y], dim=1)
        for batch in batches[:-1].mul_(mask):
            self._discriminator.learn(batch, self._labels, game.rate)
        gradient = self._discriminator.input_gradient(batches[-1], 1 - self._labels)
        w.addmm_(x[-1].T, gradient[: game.batch_size], alpha=-map_rate)
        self._w = torch.addmm(w, w, w.T @ w, beta=1 + game.beta, alpha=-game.beta)


@contextmanager
def _threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)
