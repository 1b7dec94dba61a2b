"""The methods that solve Procrustes once, and vectors that need no map."""

from dataclasses import dataclass

from clesearch.align.maps import procrustes
from clesearch.align.method import Mapped, Method
from clesearch.space.vectors import WordVectors
from clesearch.support.arrays import Ints, unit


@dataclass(frozen=True)
class Proc(Method):
    """W = UVᵀ for UΣVᵀ = SVD(XᵀY), on the dictionary's raw vectors; the target stays (Glavaš et al. 2019)."""

    def fit(self, source: WordVectors, target: WordVectors, pairs: Ints) -> Mapped:
        x, y = source.matrix, target.matrix
        return x @ procrustes(x[pairs[:, 0]], y[pairs[:, 1]]), y


@dataclass(frozen=True)
class ClWt(Method):
    """Procrustes on the dictionary's unit vectors (Smith et al. 2017). Its retrieval rule is the inverted softmax."""

    def fit(self, source: WordVectors, target: WordVectors, pairs: Ints) -> Mapped:
        x, y = source.matrix, target.matrix
        return x @ procrustes(unit(x[pairs[:, 0]]), unit(y[pairs[:, 1]])), y


@dataclass(frozen=True)
class Aligned(Method):
    """For files that share a space already."""

    dictionary = "unused"

    def fit(self, source: WordVectors, target: WordVectors, pairs: Ints) -> Mapped:
        return source.matrix, target.matrix
