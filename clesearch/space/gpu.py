"""Encoding on a CUDA GPU, where torch has one."""

import logging
import shutil
from functools import cache

import numpy as np

from clesearch.support.arrays import Floats
from clesearch.support.errors import first_line
from clesearch.support.pytorch import has_torch

log = logging.getLogger(__name__)


@cache
def usable_gpu() -> str | None:
    """Its name in torch, which is not imported on a machine without NVIDIA's driver."""
    if not has_torch() or not shutil.which("nvidia-smi"):
        return None
    import torch

    if not torch.cuda.is_available():
        return None
    try:
        (torch.ones(2, 2, device="cuda") @ torch.ones(2, 2, device="cuda")).cpu()
    except RuntimeError as error:  # full, or too old for this torch
        log.warning("the GPU cannot be used (%s), so the CPU encodes", first_line(error))
        return None
    return "cuda"


class DeviceProducts:
    """`rows @ weights.T` on a device, which keeps the weights. Those products are nine tenths of an encoder's work."""

    def __init__(self, device: str) -> None:
        import torch

        self._torch, self._device = torch, device
        self._weights: dict[int, torch.Tensor] = {}

    def __call__(self, rows: Floats, weights: Floats) -> Floats:
        """The array `weights` must outlive this object."""
        if id(weights) not in self._weights:
            self._weights[id(weights)] = self._torch.from_numpy(weights.astype(np.float32)).to(self._device)
        result: Floats = (self._torch.from_numpy(rows).to(self._device) @ self._weights[id(weights)].T).cpu().numpy()
        return result
