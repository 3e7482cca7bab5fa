"""One clean signal of any class, at a chosen width, with the truth about it."""

from dataclasses import dataclass
from functools import partial
from math import ceil

import numpy as np
from gnuradio.dycocl.scenes import analogue, keyed
from gnuradio.dycocl.scenes.waveform import Modulator, Waveform
from numpy.typing import NDArray
from scipy import fft, signal

from dycocl.classes import CARRIER

SAMPLE_RATE_HZ = 1e6
CARRIER_SHARE = 0.002  # a bare carrier has no width, so it is given this share of the band

_MODULATORS: dict[str, Modulator] = {
    CARRIER: analogue.carrier,
    "OOK": keyed.ook,
    "4ASK": keyed.ask4,
    "2FSK": keyed.fsk2,
    "4FSK": keyed.fsk4,
    "BPSK": keyed.bpsk,
    "QPSK": keyed.qpsk,
    "8PSK": keyed.psk8,
    "OQPSK": keyed.oqpsk,
    "16QAM": partial(keyed.qam, 16),
    "64QAM": partial(keyed.qam, 64),
    "OFDM": keyed.ofdm,
    "CSS": keyed.css,
    "FM": analogue.fm,
    "AM": analogue.am,
    "SSB": analogue.ssb,
}
MODULATIONS = tuple(_MODULATORS)


@dataclass(frozen=True)
class Transmission:
    """A signal without noise, of mean power 1, whose occupied band is centred on 0 Hz."""

    samples: NDArray[np.complex64]  # [n]
    bandwidth_hz: float  # holds 99% of the power, with 0.5% on either side
    symbol_rate_hz: float | None


class Transmitter:
    """A modulator with its settings and its data drawn, for about `bandwidth_hz`."""

    def __init__(
        self, modulation: str, bandwidth_hz: float, sample_rate_hz: float, rng: np.random.Generator
    ) -> None:
        self.modulation = modulation
        self._sample_rate_hz = sample_rate_hz
        self._seed = rng.integers(2**63)
        shortest = self._modulate(0).samples
        share = CARRIER_SHARE if modulation == CARRIER else bandwidth_hz / sample_rate_hz
        self._stretch = self._occupied_band(shortest)[1] / share
        self.least_sample_count = ceil(len(shortest) * self._stretch)  # to be named fairly

    def send(self, sample_count: int) -> Transmission:
        count = ceil(sample_count / self._stretch)
        waveform = self._modulate(count)
        samples = waveform.samples[:count]
        centre, width = self._occupied_band(samples)
        centred = samples * np.exp(-2j * np.pi * centre * np.arange(count))
        # Rising and falling within 1 / width keeps the key clicks inside the signal's own band.
        ramped = centred * signal.windows.tukey(count, 2 / (width * count))
        ramped /= np.sqrt(np.mean(np.abs(ramped) ** 2))
        rate_hz = self._sample_rate_hz * count / sample_count
        return Transmission(
            signal.resample(ramped.astype(np.complex64), sample_count).astype(np.complex64),
            width * rate_hz,
            waveform.samples_per_symbol and rate_hz / waveform.samples_per_symbol,
        )

    def _modulate(self, count: int) -> Waveform:
        return _MODULATORS[self.modulation](count, np.random.default_rng(self._seed))

    def _occupied_band(self, samples: NDArray[np.complex64]) -> tuple[float, float]:
        """Centre and width, in cycles a sample."""
        if self.modulation == CARRIER:
            return 0, analogue.CARRIER_WIDTH
        size = fft.next_fast_len(len(samples))
        # Without a taper, the cut ends of a short signal would pass for width.
        spectrum = fft.fftshift(fft.fft(samples * signal.windows.tukey(len(samples), 0.02), size))
        below = np.cumsum(np.abs(spectrum) ** 2)
        low, high = np.searchsorted(below, np.array([0.005, 0.995]) * below[-1]).tolist()
        return ((low + high) / 2 - size // 2) / size, (high - low + 1) / size


def transmit(
    modulation: str,
    sample_count: int,
    rng: np.random.Generator,
    *,
    bandwidth_hz: float = 0.2 * SAMPLE_RATE_HZ,
    sample_rate_hz: float = SAMPLE_RATE_HZ,
) -> Transmission:
    """One of `MODULATIONS` with random settings, about `bandwidth_hz` wide."""
    return Transmitter(modulation, bandwidth_hz, sample_rate_hz, rng).send(sample_count)
