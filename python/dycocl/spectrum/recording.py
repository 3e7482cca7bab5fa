"""Saving a bounded part of each track before the spectrogram forgets it."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from dycocl.spectrum.arrays import tone
from dycocl.spectrum.channel import Channel
from dycocl.spectrum.emission import Baseband
from dycocl.spectrum.spectrogram import Spectrogram

FIRST_SAMPLES = 2**18
LATER_SAMPLES = 2**14
LATER_STRETCHES = 4

_LEAST_ALIGNMENT = 0.3  # 1 for AM about its carrier; 0 for a signal that has nothing to do with DC


@dataclass
class Stretch:
    channel: Channel
    start: int  # rows
    stop: int
    limit: int  # the row at which it is full
    pieces: list[NDArray[np.complex64]] = field(default_factory=list)

    @classmethod
    def empty(cls, channel: Channel, start: int, most_samples: int) -> "Stretch":
        return cls(channel, start, start, start + channel.rows_for(most_samples))

    def extend(self, spectrogram: Spectrogram, stop: int) -> None:
        stop = min(stop, self.limit)
        if spectrogram.oldest_row <= self.stop < stop:
            self.pieces.append(self.channel.samples(spectrogram, self.stop, stop))
            self.stop = stop

    def baseband(self, spectrogram: Spectrogram, centre: float) -> Baseband:
        """The samples with `centre`, in bins, moved to 0 Hz. All of them count as active."""
        channel = self.channel
        step = spectrogram.size / channel.size
        origin = self.start * spectrogram.hop
        samples = np.concatenate(self.pieces)[: int((spectrogram.sample_count - origin) / step)]
        if channel.stopped.low < spectrogram.dc < channel.stopped.high and len(samples):
            _remove_dc(
                samples, tone((spectrogram.dc - channel.centre) / channel.size, len(samples))
            )
        samples *= tone((channel.centre - centre) / channel.size, len(samples))
        return Baseband(samples, spectrogram.sample_rate_hz / step, origin, slice(0, len(samples)))


class Recording:
    """A long first stretch, then short ones at even steps, which double when there are too many."""

    def __init__(self) -> None:
        self.stretches: list[Stretch] = []
        self.saved = 0  # the row up to which it is complete
        self._step = 0  # rows

    def save(self, spectrogram: Spectrogram, channel: Channel, start: int, stop: int) -> None:
        """Bring the recording of a track that began at row `start` up to row `stop`."""
        self.saved = stop
        start = max(start, spectrogram.oldest_row)
        if start >= stop:
            return
        if not self.stretches or not self.stretches[0].channel.suits(channel.band):
            self.stretches = [Stretch.empty(channel, start, FIRST_SAMPLES)]
            self._step = channel.rows_for(FIRST_SAMPLES)
        origin = self.stretches[0].start
        while stop - origin > self._step * (LATER_STRETCHES + 1):
            self._step *= 2
        self.stretches = [s for s in self.stretches if (s.start - origin) % self._step == 0]
        for row in range(origin, stop, self._step):
            if row >= max(start, self.stretches[-1].start + 1):
                self.stretches.append(Stretch.empty(channel, row, LATER_SAMPLES))
        for stretch in self.stretches:
            stretch.extend(spectrogram, stop)


def _remove_dc(samples: NDArray[np.complex64], dc_tone: NDArray[np.complex64]) -> None:
    """In place, unless the rest is in step with it, as sidebands are with their own carrier."""
    rest = samples * dc_tone.conj()
    dc = rest.mean()
    rest -= dc
    aligned = (np.mean(rest * rest) * np.exp(-2j * np.angle(dc))).real
    if abs(aligned) <= _LEAST_ALIGNMENT * np.mean(np.abs(rest) ** 2):
        samples -= dc * dc_tone
