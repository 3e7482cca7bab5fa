"""Intervals of frequency, and of anything else that is counted in steps."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_OUTSIDE_SHARE = 0.005  # of the power, on each side
_SPLATTER = 0.003  # of the density within the band, below which power is not the signal's own


class Band(NamedTuple):
    """In bins, where bin k covers k to k + 1."""

    low: float
    high: float

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def centre(self) -> float:
        return (self.low + self.high) / 2

    @property
    def bins(self) -> slice:
        return slice(int(self.low), int(np.ceil(self.high)))

    def overlap(self, other: "Band") -> float:
        """Bins in common, or minus the gap between the two."""
        return min(self.high, other.high) - max(self.low, other.low)

    def likeness(self, other: "Band") -> float:
        """Intersection over union."""
        return self.overlap(other) / (max(self.high, other.high) - min(self.low, other.low))


def occupied_band(spectrum: NDArray[np.float64], first_bin: int = 0) -> Band:
    """The band that holds 99% of a spectrum, which is nowhere negative and not all zero."""
    below = spectrum.cumsum()
    shares = below[-1] * np.array([_OUTSIDE_SHARE, 1 - _OUTSIDE_SHARE])
    bins = below.searchsorted(shares)
    low, high = (first_bin + bins + 1 - (below[bins] - shares) / spectrum[bins]).tolist()
    return Band(low, high)


def runs(on: NDArray[np.bool_], least_gap: int = 1) -> list[tuple[int, int]]:
    """Start and stop of every run of True, joined across gaps shorter than `least_gap`."""
    index = on.nonzero()[0]
    if not len(index):
        return []
    breaks = (index[1:] - index[:-1] > least_gap).nonzero()[0]
    starts = [int(index[0]), *index[breaks + 1].tolist()]
    stops = [*(index[breaks] + 1).tolist(), int(index[-1]) + 1]
    return list(zip(starts, stops, strict=True))
