"""Rebuilding one band of the spectrogram as samples at a lower rate."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from dycocl.spectrum.bands import Band
from dycocl.spectrum.spectrogram import Spectrogram
from dycocl.spectrum.transform import window_gain

_LEAST_OVERSAMPLING = 2.5
_OVERSAMPLING = 2.7  # leaves room for the estimate of the band to grow
_LEAST_SIZE = 16
_LEAST_LIKENESS = 0.6
_MARGIN = 0.3  # of the band's width, passed on each side of it
_ROLL_OFF = 0.2  # of the band's width, beyond the margin
_LEAST_ROLL_OFF = 2.0  # bins; a sharper filter would ring for longer than a row


@dataclass(frozen=True)
class Channel:
    """A filter and a lower rate for one band."""

    band: Band
    passed: Band  # at full gain
    stopped: Band  # nothing is left beyond it
    size: int  # output samples in one frame
    input_size: int

    @classmethod
    def around(cls, band: Band, neighbours: list[Band], input_size: int) -> "Channel":
        """A channel that passes some of the band's surroundings, but none of its neighbours."""
        gaps_below = [band.low - other.high for other in neighbours if other.high <= band.low]
        gaps_above = [other.low - band.high for other in neighbours if other.low >= band.high]
        margins, reaches = [], []
        for gaps in (gaps_below, gaps_above):
            room = min([(_MARGIN + _ROLL_OFF) * band.width, *gaps])
            margins.append(room * _MARGIN / (_MARGIN + _ROLL_OFF))
            reaches.append(max(room, margins[-1] + _LEAST_ROLL_OFF))
        least = max(_OVERSAMPLING * band.width, band.width + 2 * max(reaches) + 2, _LEAST_SIZE)
        return cls(
            band,
            Band(band.low - margins[0], band.high + margins[1]),
            Band(band.low - reaches[0], band.high + reaches[1]),
            min(2 * fft.next_fast_len(int(np.ceil(least / 2))), input_size),
            input_size,
        )

    @property
    def centre_bin(self) -> int:
        return int(self.band.centre)

    @property
    def centre(self) -> float:
        """The frequency that comes out at 0 Hz: the middle of `centre_bin`."""
        return self.centre_bin + 0.5

    def suits(self, band: Band) -> bool:
        is_fast_enough = self.size >= min(_LEAST_OVERSAMPLING * band.width, self.input_size)
        return is_fast_enough and self.band.likeness(band) > _LEAST_LIKENESS

    def rows_for(self, sample_count: int) -> int:
        return 2 * sample_count // self.size

    @cached_property
    def response(self) -> NDArray[np.float32]:
        """[size]: the gain of each bin, with `centre_bin` in the middle."""
        bins = self.centre + np.arange(self.size) - self.size // 2
        corners = [self.stopped.low, *self.passed, self.stopped.high]
        return (np.sin(np.interp(bins, corners, [0, np.pi / 2, np.pi / 2, 0])) ** 2).astype("f4")

    def _frames(self, spectrogram: Spectrogram, start: int, stop: int) -> NDArray[np.complex64]:
        """[rows, size]: the Hann-weighted frames of these rows, with `centre_bin` at 0 Hz."""
        half, centre = self.size // 2, self.centre_bin
        below, above = min(half, centre), min(half, spectrogram.size - centre)
        rows = spectrogram.rows(start, stop, slice(centre - below, centre + above))
        gains = self.response[half - below : half + above]
        # As real numbers, I and Q are weighted several times faster.
        parts = rows.view(np.float32)
        parts *= (gains / np.float32(window_gain(spectrogram.size) * spectrogram.size)).repeat(2)
        gap = np.zeros((stop - start, self.size - below - above), np.complex64)
        spectra = np.concatenate([rows[:, below:], gap, rows[:, :below]], axis=1)
        return fft.ifft(spectra, norm="forward", overwrite_x=True)

    def samples(self, spectrogram: Spectrogram, start: int, stop: int) -> NDArray[np.complex64]:
        """[(stop - start) * size / 2]: the band from the centre of one row to that of another."""
        frames = self._frames(spectrogram, start, stop + 1).view(np.float32)
        # From one row to the next, the centre bin turns by a whole or a half cycle.
        if (self.centre_bin - spectrogram.hop) % 2:
            frames[start % 2 :: 2] *= -1
        return (frames[:-1, self.size :] + frames[1:, : self.size]).view(np.complex64).ravel()
