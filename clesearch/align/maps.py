"""The linear algebra that the methods share. Words are rows, and a vector x maps to xW."""

import numpy as np

from clesearch.support.arrays import Floats, lengths, unit

_EIGENVALUE_FLOOR = 1e-6  # relative to the largest; with fewer pairs than dimensions, some are zero


def normalise(vectors: Floats) -> Floats:
    """Unit length, centred, unit length again (Artetxe et al. 2018)."""
    result = unit(vectors)
    result -= result.mean(axis=0, dtype=np.float64).astype(np.float32)
    result /= np.maximum(lengths(result), 1e-12)[:, None]
    return result


def procrustes(x: Floats, y: Floats) -> Floats:
    """W = UVᵀ for UΣVᵀ = SVD(XᵀY): the orthogonal d×d map that minimises ‖XW − Y‖ over n×d paired rows."""
    u, _, vt = np.linalg.svd((x.T @ y).astype(np.float64))
    rotation: Floats = (u @ vt).astype(np.float32)
    return rotation


def whitening(x: Floats) -> tuple[Floats, Floats]:
    """(XᵀX/n)^−½ and its inverse."""
    values, axes = np.linalg.eigh((x.T @ x).astype(np.float64) / len(x))
    roots = np.sqrt(np.maximum(values, max(values[-1] * _EIGENVALUE_FLOOR, 1e-30)))
    return (axes / roots) @ axes.T, (axes * roots) @ axes.T


def canonical_axes(x: Floats, y: Floats, whiten_x: Floats, whiten_y: Floats) -> tuple[Floats, Floats, Floats]:
    """U, Σ and V of the whitened cross-covariance; Σ holds the canonical correlations."""
    u, correlations, vt = np.linalg.svd(whiten_x @ (x.T @ y).astype(np.float64) @ whiten_y / len(x))
    return u, correlations, vt.T


def reweighted(x: Floats, y: Floats, power: float = 0.5) -> tuple[Floats, Floats]:
    """VecMap's last step: whiten (A, B), rotate, weight each axis by its correlation, and undo the whitening.

    W_x = A·U·Σ^power·Uᵀ·A⁻¹·U and W_y = B·V·Σ^power·Vᵀ·B⁻¹·V.
    """
    (a, a_inverse), (b, b_inverse) = whitening(x), whitening(y)
    u, correlations, v = canonical_axes(x, y, a, b)
    weights = correlations**power
    source_map, target_map = (a @ u * weights) @ u.T @ a_inverse @ u, (b @ v * weights) @ v.T @ b_inverse @ v
    return source_map.astype(np.float32), target_map.astype(np.float32)
