"""Intervals of frequency, and of anything else that is counted in steps."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

TOUCHING = 0.1  # of the wider of two bands: a gap that no channel plan would leave

_WINDOW_BINS = 3.0  # the width that a bare tone shows
_OUTSIDE_SHARE = 0.005  # of the power, on each side of the occupied band
_BODY_SHARE = 0.15  # of the power, on each side of a signal's body
_LEAST_REACH = 6  # bins from the body to the rim of the first window
_MOST_WINDOWS = 3
_GROWTH = 1.4  # of the reach, from one window to the next
_FILLED = 0.45  # of a window: a signal that takes up more may go on beyond it
_OVER_RIM = 1.2  # times the level beside the window: anything lower is splatter

_LINE_BINS = 2  # a bare tone reaches this far on each side of its bin
_SHARPNESS = 15  # of a tone: its three middle bins over the two beside them
_LEAST_SIDEBANDS = 0.001  # of a carrier's power; less may be its leakage
_MOST_LINE = 10  # a carrier counts for at most this many times its sidebands
_DISCOUNT = 0.5  # power counts for less by this power of its distance from the carrier
_SIDEBAND_REACH = 6  # times their typical distance


class Band(NamedTuple):
    """In bins, where bin k covers k to k + 1."""

    low: float
    high: float

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def own_width(self) -> float:
        """Without what the transform's window adds, so 0 for a bare tone."""
        return max(self.width**2 - _WINDOW_BINS**2, 0) ** 0.5

    @property
    def centre(self) -> float:
        return (self.low + self.high) / 2

    @property
    def bins(self) -> slice:
        return slice(int(self.low), math.ceil(self.high))

    def overlap(self, other: "Band") -> float:
        """Bins in common, or minus the gap between the two."""
        (low, high), (other_low, other_high) = self, other
        return (high if high < other_high else other_high) - (low if low > other_low else other_low)

    def coincides(self, other: "Band") -> bool:
        """Whether most of the narrower one lies within the wider."""
        return self.overlap(other) > min(self.width, other.width) / 2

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
    total = below.item(-1)
    shares = (total * outside, total * (1 - outside))
    low, high = below.searchsorted(shares).tolist()
    return Band(
        first_bin + low + 1 - (below.item(low) - shares[0]) / spectrum.item(low),
        first_bin + high + 1 - (below.item(high) - shares[1]) / spectrum.item(high),
    )


def occupied_band(spectrum: NDArray[np.float64], first_bin: int = 0) -> Band:
    """The band that holds 99% of a signal's own power.

    An overloaded receiver turns a tenth of the power into harmonics and splatter, so 99% of it all
    would be the whole band. Instead a window grows from the signal's body for as long as the
    signal fills it, and what is no higher than the window's surroundings is left out. A carrier
    may not outweigh its sidebands, or shallow AM would be as narrow as a tone.
    """
    body = central_band(spectrum, _BODY_SHARE)
    reach = max(body.width, _LEAST_REACH)
    if sidebands := _sidebands(spectrum):
        line, distance, share = sidebands
        reach = max(reach, _SIDEBAND_REACH * distance)
        spectrum = spectrum.copy()
        spectrum[line] *= min(share * _MOST_LINE, 1)
    for _ in range(_MOST_WINDOWS):
        low = max(int(body.low - reach), 0)
        high = int(body.high + reach) + 1
        rim = int(reach / 3)
        rims = spectrum[max(low - rim, 0) : low], spectrum[high : high + rim]
        beside = max(sum(each.tolist()) for each in rims)
        own = spectrum[low:high]
        if beside and np.count_nonzero(is_own := own > _OVER_RIM * beside / rim):
            own = own * is_own
        band = central_band(own, _OUTSIDE_SHARE, first_bin + low)
        if band.width < _FILLED * (body.width + 2 * reach):
            break
        reach *= _GROWTH
    return band


def _sidebands(spectrum: NDArray[np.float64]) -> tuple[slice, float, float] | None:
    """For a carrier with sidebands: its bins, their typical distance, and their share of power."""
    peak = int(spectrum.argmax())
    count = min(peak + 1, len(spectrum) - peak)
    if count <= _LINE_BINS + 1:
        return None
    below, *middle, above = spectrum[peak - _LINE_BINS : peak + _LINE_BINS + 1].tolist()
    carrier = sum(middle)
    if carrier < _SHARPNESS * (below + above) or carrier < spectrum.sum() / 3:
        return None
    # Sidebands lie on both sides, and spurs on one. Thin, far-flung power is more likely splatter.
    both = np.minimum(spectrum[peak::-1][:count], spectrum[peak:][:count])
    both[: _LINE_BINS + 1] = 0
    if 2 * both.sum() <= _LEAST_SIDEBANDS * carrier:
        return None
    distance = central_band(both / np.arange(1, count + 1) ** _DISCOUNT, 0.5).low
    share = 2 * both[: int(_SIDEBAND_REACH * distance)].sum() / carrier
    return slice(peak - _LINE_BINS, peak + _LINE_BINS + 1), distance, share


def runs(on: NDArray[np.bool_], least_gap: int = 1) -> list[tuple[int, int]]:
    """Start and stop of every run of True, joined across gaps shorter than `least_gap`."""
    index = on.nonzero()[0]
    if not len(index):
        return []
    breaks = (index[1:] - index[:-1] > least_gap).nonzero()[0]
    starts = [int(index[0]), *index[breaks + 1].tolist()]
    stops = [*(index[breaks] + 1).tolist(), int(index[-1]) + 1]
    return list(zip(starts, stops, strict=True))
