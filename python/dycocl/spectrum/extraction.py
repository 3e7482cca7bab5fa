"""Rebuilding one band of the spectrogram as samples at a lower rate."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from dycocl.spectrum.bands import Band
from dycocl.spectrum.spectrogram import Spectrogram

FIRST_SAMPLES = 2**18
LATER_SAMPLES = 2**14
LATER_STRETCHES = 4

_OVERSAMPLING = 2.5
_LEAST_SIZE = 16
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

    @classmethod
    def around(cls, band: Band, neighbours: list[Band], input_size: int) -> "Channel":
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
        )

    @property
    def centre_bin(self) -> int:
        return int(self.band.centre)

    @cached_property
    def response(self) -> NDArray[np.float32]:
        """[size]: the gain of each bin, with `centre_bin` in the middle."""
        bins = self.centre_bin + np.arange(self.size) - self.size // 2 + 0.5
        corners = [self.stopped.low, *self.passed, self.stopped.high]
        return (np.sin(np.interp(bins, corners, [0, np.pi / 2, np.pi / 2, 0])) ** 2).astype("f4")

    def frames(self, spectrogram: Spectrogram, start: int, stop: int) -> NDArray[np.complex64]:
        """[rows, size]: the Hann-weighted frames of these rows, with `centre_bin` at 0 Hz."""
        half = self.size // 2
        first = self.centre_bin - half
        low, high = max(first, 0), min(first + self.size, spectrogram.size)
        spectra = np.zeros((stop - start, self.size), np.complex64)
        spectra[:, low - first : high - first] = spectrogram.rows(start, stop, slice(low, high))
        spectra *= self.response * np.float32(1 / (spectrogram.gain * spectrogram.size))
        return fft.ifft(fft.ifftshift(spectra, axes=1), norm="forward", overwrite_x=True)

    def samples(self, spectrogram: Spectrogram, start: int, stop: int) -> NDArray[np.complex64]:
        """[(stop - start) * size / 2]: the band from the centre of one row to that of another."""
        frames = self.frames(spectrogram, start, stop + 1)
        # From one row to the next, the centre bin turns by a whole or a half cycle.
        if (self.centre_bin - spectrogram.hop) % 2:
            frames[start % 2 :: 2] *= -1
        return (frames[:-1, self.size // 2 :] + frames[1:, : self.size // 2]).ravel()


@dataclass(frozen=True)
class Stretch:
    channel: Channel
    start: int  # rows
    stop: int
    pieces: tuple[NDArray[np.complex64], ...] = ()

    def extended(self, spectrogram: Spectrogram, stop: int) -> "Stretch":
        piece = self.channel.samples(spectrogram, self.stop, stop)
        return replace(self, stop=stop, pieces=(*self.pieces, piece))


@dataclass
class Recording:
    """What is saved of a track before the spectrogram forgets it: the start, and a few samples.

    The later stretches lie at even steps, which double whenever there are too many.
    """

    stretches: list[Stretch] = field(default_factory=list)
    saved: int = -1  # the row up to which it is complete
    _step: int = 0  # rows between later stretches

    def save(self, spectrogram: Spectrogram, channel: Channel, start: int, stop: int) -> None:
        """Bring the recording of a track that began at row `start` up to row `stop`."""
        if not self.stretches or self.stretches[0].channel.band.likeness(channel.band) < 0.5:
            start = max(start, spectrogram.oldest_row)
            self.stretches = [Stretch(channel, start, start)]
            self._step = 2 * FIRST_SAMPLES // channel.size
        first = self.stretches[0]
        first_stop = min(stop, first.start + 2 * FIRST_SAMPLES // first.channel.size)
        if first_stop > first.stop:
            self.stretches[0] = first.extended(spectrogram, first_stop)

        while stop - first.start > self._step * (LATER_STRETCHES + 1):
            self._step *= 2
            self.stretches = [
                s for s in self.stretches if (s.start - first.start) % self._step == 0
            ]
        length = max(2 * LATER_SAMPLES // channel.size, 1)
        last = self.stretches[-1]
        if last.start > first.start and last.stop < min(last.start + length, stop):
            self.stretches[-1] = last.extended(spectrogram, min(last.start + length, stop))
        for row in range(first.start + self._step, stop, self._step):
            if row > last.start and row >= spectrogram.oldest_row:
                stretch = Stretch(channel, row, row).extended(spectrogram, min(row + length, stop))
                self.stretches.append(stretch)
        self.saved = stop
