"""Lean forms of NumPy's helpers, which spend far longer on their arguments than on short arrays."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray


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
