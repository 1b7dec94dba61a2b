"""Canonical correlation analysis."""

from dataclasses import dataclass

import numpy as np

from clesearch.align.maps import canonical_axes, whitening
from clesearch.align.method import Mapped, Method
from clesearch.space.vectors import WordVectors
from clesearch.support.arrays import Ints


@dataclass(frozen=True)
class Cca(Method):
    """UΣVᵀ = SVD(Cxx^−½ Cxy Cyy^−½) on raw vectors, keeping all d components (Faruqui and Dyer 2014).

    In the code of Glavaš et al. (2019) nothing is centred and the maps are U and V, two rotations; that is the default.
    `textbook` centres on the dictionary's means and maps by Cxx^−½U and Cyy^−½V.
    """

    textbook: bool = False

    def fit(self, source: WordVectors, target: WordVectors, pairs: Ints) -> Mapped:
        x, y = source.matrix, target.matrix
        if self.textbook:
            x, y = x - x[pairs[:, 0]].mean(axis=0), y - y[pairs[:, 1]].mean(axis=0)
        paired_x, paired_y = x[pairs[:, 0]], y[pairs[:, 1]]
        whiten_x, whiten_y = whitening(paired_x)[0], whitening(paired_y)[0]
        u, _, v = canonical_axes(paired_x, paired_y, whiten_x, whiten_y)
        if self.textbook:
            u, v = whiten_x @ u, whiten_y @ v
        return x @ u.astype(np.float32), y @ v.astype(np.float32)
