"""Intervals of frequency, and of anything else that is counted in steps."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_OUTSIDE_SHARE = 0.005  # of the power, on each side
_BODY_SHARE = 0.15  # of the power, on each side of a signal's body
_LINE_BINS = 2  # a bare tone reaches this far on each side of its bin
_SHARPNESS = 15  # of a line: its three middle bins over the two beside them
_LEAST_SIDEBANDS = 0.001  # of the line's power; less may be its leakage
_MOST_LINE = 10  # a line counts for at most this many times its sidebands
_LEAST_REACH = 6  # bins
_OVER_RIM = 1.5
_FILLED = 0.6
_GROWTH = 1.4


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

    def mirrored(self, axis: float) -> "Band":
        return Band(2 * axis - self.high, 2 * axis - self.low)

    def likeness(self, other: "Band") -> float:
        """Intersection over union."""
        return self.overlap(other) / (max(self.high, other.high) - min(self.low, other.low))


def central_band(spectrum: NDArray[np.float64], outside: float, first_bin: int = 0) -> Band:
    """The band that leaves a share of the power `outside` on each side.

    The spectrum is nowhere negative, and not all zero.
    """
    below = spectrum.cumsum()
    shares = (below[-1] * outside, below[-1] * (1 - outside))
    low, high = below.searchsorted(shares).tolist()
    return Band(
        first_bin + low + 1 - float((below[low] - shares[0]) / spectrum[low]),
        first_bin + high + 1 - float((below[high] - shares[1]) / spectrum[high]),
    )


def occupied_band(spectrum: NDArray[np.float64], first_bin: int = 0) -> Band:
    """The band that holds 99% of a signal's own power.

    An overloaded receiver turns a tenth of the power into harmonics and splatter, so 99% of it all
    would be the whole band. Instead a window grows from the signal's body for as long as the
    signal fills it, and the level at the window's rim is taken off as splatter.
    """
    body = central_band(spectrum, _BODY_SHARE)
    reach = max(body.width, _LEAST_REACH)
    if (peak := _line_bin(spectrum)) is not None:
        line = slice(peak - _LINE_BINS, peak + _LINE_BINS + 1)
        sidebands = _sidebands(spectrum, peak)
        share = 2 * sidebands.sum() / spectrum[line].sum()
        if share > _LEAST_SIDEBANDS:
            reach = max(reach, central_band(sidebands, 0.1).high)
            spectrum = spectrum.copy()
            spectrum[line] *= min(share * _MOST_LINE, 1)
    while True:
        low = max(int(body.low - reach), 0)
        high = min(int(body.high + reach) + 1, len(spectrum))
        rim = int(reach / 3)
        below, above = spectrum[max(low - rim, 0) : low].sum(), spectrum[high : high + rim].sum()
        own = spectrum[low:high] * (spectrum[low:high] > _OVER_RIM * (below + above) / (2 * rim))
        band = central_band(own if own.any() else spectrum[low:high], _OUTSIDE_SHARE, low)
        if band.width < _FILLED * (body.width + 2 * reach):
            return Band(first_bin + band.low, first_bin + band.high)
        reach *= _GROWTH


def _line_bin(spectrum: NDArray[np.float64]) -> int | None:
    """The bin of a bare tone that holds much of the power, if there is one."""
    peak = int(spectrum.argmax())
    if not _LINE_BINS <= peak < len(spectrum) - _LINE_BINS:
        return None
    inner = spectrum[peak - 1 : peak + 2].sum()
    outer = spectrum[peak - _LINE_BINS] + spectrum[peak + _LINE_BINS]
    return peak if inner > max(_SHARPNESS * outer, spectrum.sum() / 3) else None


def _sidebands(spectrum: NDArray[np.float64], line: int) -> NDArray[np.float64]:
    """By distance from a line: the power that both sides of it have, as keying and AM give."""
    count = min(line + 1, len(spectrum) - line)
    both = np.minimum(spectrum[line::-1][:count], spectrum[line:][:count])
    if count > len(spectrum) // 8 > 8:
        both = np.maximum(both - both[count // 2 :].mean(), 0)
    both[: _LINE_BINS + 1] = 0
    return both


def runs(on: NDArray[np.bool_], least_gap: int = 1) -> list[tuple[int, int]]:
    """Start and stop of every run of True, joined across gaps shorter than `least_gap`."""
    index = on.nonzero()[0]
    if not len(index):
        return []
    breaks = (index[1:] - index[:-1] > least_gap).nonzero()[0]
    starts = [int(index[0]), *index[breaks + 1].tolist()]
    stops = [*(index[breaks] + 1).tolist(), int(index[-1]) + 1]
    return list(zip(starts, stops, strict=True))
