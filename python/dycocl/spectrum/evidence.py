"""Tests on the remembered spectrogram that show two bands to have one cause."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from dycocl.spectrum.arrays import dot, power_of
from dycocl.spectrum.channel import Channel
from dycocl.spectrum.spectrogram import Spectrogram
from dycocl.spectrum.tracking import Track
from dycocl.spectrum.transform import CELL_ROWS

_RECENT_ROWS = 512
_PROBE_BINS = 16  # a band's strongest bins stand for it
_SIGMAS = 5.0  # of the correlation that unrelated series show
_LEAST_IN_STEP = 0.3  # a correlation
_MOST_VALUES = 1000  # independent values of two envelopes that are compared, at most
_MOST_TURN_ROWS = 256
_LONGEST_TURN = 32  # in units of 1 / width
_LEAST_TURNS = 0.2  # two of four tones have a correlation of -1/3


class Evidence:
    """Valid until the spectrogram moves on."""

    def __init__(self, spectrogram: Spectrogram) -> None:
        self._spectrogram = spectrogram
        self._stop = spectrogram.row_count - 2
        self._start = max(self._stop - _RECENT_ROWS, 1)
        self._probes: dict[Track, NDArray[np.intp]] = {}  # as first seen, before it absorbs others
        self._changes: dict[tuple[Track, int, int], NDArray[np.float64]] = {}  # for these rows

    def in_step(self, one: Track, other: Track) -> bool:
        """Whether they rise and fall together while both are on."""
        start, stop = self._common_rows(one, other)
        if stop - start < _SIGMAS**2:
            return False
        return _agree(self._change(one, start, stop), self._change(other, start, stop))

    def mirrors(self, track: Track, axis: float) -> bool:
        """Whether it has a reflection about `axis`, as a sideband or an I/Q image has."""
        start, stop = self._common_rows(track, track)
        bins = _probe(track)
        reflected = round(2 * axis - 1) - bins
        if stop - start < 4 or reflected.min() < 0 or reflected.max() >= self._spectrogram.size:
            return False
        start = max(start, stop - 2 * _MOST_VALUES // len(bins))
        amplitudes = [np.abs(self._spectrogram.rows(start, stop, b)) for b in (bins, reflected)]
        return _agree(*((a[2:] - a[:-2]).astype(np.float64).ravel() for a in amplitudes))

    def take_turns(self, one: Track, other: Track) -> bool:
        """Whether each is on while the other is off, as the tones of FSK are."""
        older, younger = sorted((one, other), key=lambda track: track.id)
        if older.id in younger.strangers:
            return False
        width = min(one.band.width, other.band.width)
        enough = min(int(2 * _MOST_VALUES / width) + 2, _MOST_TURN_ROWS)
        start, stop = self._common_rows(one, other)
        start = max(start, stop - enough)
        if stop - start < 2:
            return False
        channels = [
            Channel.around(track.band, [neighbour.band], self._spectrogram.size)
            for track, neighbour in ((one, other), (other, one))
        ]
        size = max(channel.size for channel in channels)
        envelopes = np.abs(
            [replace(each, size=size).samples(self._spectrogram, start, stop) for each in channels]
        )
        values = (stop - start) * width / 2
        least = max(_LEAST_TURNS, _SIGMAS / values**0.5)
        pace = min(one.band.own_width, other.band.own_width) / size
        # The packets of two stations may alternate too, but far more slowly than they are keyed.
        alternate = _correlation(*envelopes) < -least
        if alternate and _correlation(*_keying(envelopes, pace)) < -least / 2:
            return True
        if stop - start == enough:
            younger.strangers.add(older.id)
        return False

    def _common_rows(self, one: Track, other: Track) -> tuple[int, int]:
        """Without the first and last cell, where any two signals would rise or fall together."""
        start = (max(one.start, other.start) + 1) * CELL_ROWS
        stop = (min(one.stop, other.stop) - 1) * CELL_ROWS
        return max(start, self._start), min(stop, self._stop)

    def _change(self, track: Track, start: int, stop: int) -> NDArray[np.float64]:
        """From each row to the next that shares no samples. Slow trends would agree by chance."""
        first, last = self._common_rows(track, track)
        if (key := (track, first, last)) not in self._changes:
            rows = self._spectrogram.rows(
                first, last, self._probes.setdefault(track, _probe(track))
            )
            amplitude = np.einsum("rb->r", np.sqrt(power_of(rows))).astype(np.float64)
            self._changes[key] = amplitude[2:] - amplitude[:-2]
        return self._changes[key][start - first : stop - first - 2]


def _probe(track: Track) -> NDArray[np.intp]:
    bins = track.band.bins
    return bins.start + track.energy[bins].argsort()[-_PROBE_BINS:]


def _keying(envelopes: NDArray[np.float32], pace: float) -> NDArray[np.float32]:
    """[signals, n], without changes far slower than `pace`, their width in cycles a sample."""
    if pace * envelopes.shape[1] <= _LONGEST_TURN:
        return envelopes
    return envelopes - uniform_filter1d(envelopes, round(_LONGEST_TURN / pace))


def _agree(one: NDArray[np.float64], other: NDArray[np.float64]) -> bool:
    return _correlation(one, other) > max(_LEAST_IN_STEP, _SIGMAS / len(one) ** 0.5)


def _correlation(one: NDArray[np.floating], other: NDArray[np.floating]) -> float:
    first, second = one.astype(np.float64), other.astype(np.float64)
    first -= first.sum() / len(first)
    second -= second.sum() / len(second)
    scale = (dot(first, first) * dot(second, second)) ** 0.5
    return dot(first, second) / scale if scale else 0.0
