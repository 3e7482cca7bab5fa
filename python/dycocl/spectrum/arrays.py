"""Small operations on arrays.

NumPy has most of them, but spends far longer on their arguments than on a short array.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

_GREATEST_SAMPLE = 1e15  # the square of anything much greater overflows


def quantile(values: NDArray[np.floating], share: float) -> float:
    """Of [n] values, at least one; interpolated between the two nearest."""
    ordered, position = np.sort(values), share * (len(values) - 1)
    below, above = ordered.item(math.floor(position)), ordered.item(math.ceil(position))
    return below + (above - below) * (position % 1)


def median(values: NDArray[np.floating]) -> float:
    return quantile(values, 0.5)


def with_edges(values: NDArray[Any], count: int) -> NDArray[Any]:
    """[n] -> [count + n + count], with the first and the last value repeated."""
    return np.concatenate([values[:1].repeat(count), values, values[-1:].repeat(count)])


def power_of(samples: NDArray[np.complex64]) -> NDArray[np.float32]:
    """The squared magnitude, without the root that `abs` takes."""
    return np.square(samples.real) + np.square(samples.imag)


def dot(one: NDArray[Any], other: NDArray[Any]) -> float:
    """Of two real [n]. For long ones `@` wakes BLAS's threads, which then spin on every core."""
    return float(np.einsum("i,i", one, other))


def energy_of(samples: NDArray[np.complex64]) -> float:
    """The sum of the squared magnitudes of contiguous samples [n]."""
    parts = samples.view(np.float32)
    return dot(parts, parts)


def finite(samples: NDArray[np.complex64]) -> NDArray[np.complex64]:
    """Contiguous samples [n], with zeros in place of NaN, Inf and what is nearly so."""
    if energy_of(samples) < _GREATEST_SAMPLE**2:
        return samples
    good = (np.abs(samples.real) < _GREATEST_SAMPLE) & (np.abs(samples.imag) < _GREATEST_SAMPLE)
    return np.where(good, samples, np.complex64(0))


def tone(cycles_per_sample: float, count: int) -> NDArray[np.complex64]:
    """Built from two short tones, since an outer product is far cheaper than an exponential."""
    side = int(count**0.5) + 1
    phase = 2j * np.pi * cycles_per_sample * np.arange(side)
    fine, coarse = np.exp(phase).astype(np.complex64), np.exp(phase * side).astype(np.complex64)
    return np.outer(coarse, fine).ravel()[:count]


def pool_cells(grid: NDArray[np.float32], count: int) -> NDArray[np.float32]:
    """Means of `count` cells at a time. A shorter remainder is made up from the cells before."""
    whole = len(grid) // count * count
    pooled = grid[:whole].reshape(-1, count, grid.shape[1]).sum(axis=1) * np.float32(1 / count)
    if whole == len(grid):
        return pooled
    return np.concatenate([pooled, grid[-count:].mean(axis=0, keepdims=True)])


def pool_bins(grid: NDArray[np.float32], count: int) -> NDArray[np.float32]:
    """Means of `count` bins at a time."""
    # One small product for each row: for a large one, BLAS would keep every core spinning.
    return grid.reshape(len(grid), -1, count) @ np.full(count, 1 / count, np.float32)
