"""Telling whether two tracks come from one transmitter."""

from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from dycocl.spectrum.bands import Band
from dycocl.spectrum.extraction import Channel
from dycocl.spectrum.spectrogram import CELL_ROWS, Spectrogram
from dycocl.spectrum.tracking import Track

_COMPARABLE = 0.1  # of the stronger track's energy in the time that they share
_EDGE_CELLS = 2
_CONTEXT_CELLS = 16
_MOST_ROWS = 256


class Kinship(Enum):
    PART = auto()  # such as one tone of FSK: it belongs within the band
    ARTEFACT = auto()  # such as a harmonic, an image or a key click: it does not


def kinship(weak: Track, strong: Track, spectrogram: Spectrogram) -> Kinship | None:
    start, stop = max(weak.start, strong.start), min(weak.stop, strong.stop)
    if stop - start < (weak.stop - weak.start) * 0.7 - _EDGE_CELLS or stop <= start:
        return None
    share = weak.energy.sum() / strong.energy.sum()
    first = max((start - _CONTEXT_CELLS) * CELL_ROWS, spectrogram.oldest_row, 1)
    last = min((stop + _CONTEXT_CELLS) * CELL_ROWS, spectrogram.row_count - 2, first + 1024)
    if last - first < 8:
        return None
    overlap = weak.band.overlap(strong.band)
    if overlap > 0.5 * weak.band.width and share > 0.0:
        return Kinship.PART if weak.band.width < 3 * strong.band.width else None
    if share > 0.01 and overlap > -0.1 * min(weak.band.width, strong.band.width):
        return Kinship.PART
    if share > 0.02 and _take_turns(weak.band, strong.band, spectrogram, start, stop):
        return Kinship.PART
    together = _correlation(*(_amplitude(t.band, spectrogram, first, last) for t in (weak, strong)))
    if together > max(0.6, 6 / (last - first) ** 0.5) and together > (
        0.9 if share > _COMPARABLE else 0.6
    ):
        return Kinship.ARTEFACT
    return None


def _amplitude(band: Band, spectrogram: Spectrogram, start: int, stop: int) -> NDArray:
    rows = spectrogram.rows(start, stop, band.bins.start, band.bins.stop).view(np.float32)
    return np.sqrt(np.einsum("rb,rb->r", rows, rows))


def _take_turns(one: Band, other: Band, spectrogram: Spectrogram, start: int, stop: int) -> bool:
    """Whether each band is on while the other is off, as the tones of FSK are."""
    first = max(start * CELL_ROWS + 2, spectrogram.oldest_row)
    last = min(stop * CELL_ROWS - 2, spectrogram.row_count - 2)
    first = max(first, last - _MOST_ROWS)
    if last - first < 2:
        return False
    channels = [Channel.around(a, [b], spectrogram.size) for a, b in ((one, other), (other, one))]
    size = max(channel.size for channel in channels)
    envelopes = [
        np.abs(Channel(c.band, c.passed, c.stopped, size).samples(spectrogram, first, last))
        for c in channels
    ]
    values = (last - first) * min(one.width, other.width) / 2
    return _correlation(*envelopes) < -max(0.2, 4 / values**0.5)


def _correlation(one: NDArray, other: NDArray) -> float:
    one, other = one - one.mean(dtype=np.float64), other - other.mean(dtype=np.float64)
    one, other = one.astype(np.float64), other.astype(np.float64)
    scale = (one @ one * (other @ other)) ** 0.5
    return float(one @ other / scale) if scale else 0.0
