"""Signals whose truth follows from how they are made."""

import numpy as np
import pytest

from dycocl.spectrum import Detector


class Air:
    """A stream of noise of power 1, to which signals are added. Frequencies are in Hz."""

    def __init__(self, sample_rate_hz=1e6, duration_s=0.6, seed=0, noise=1.0):
        self.rate = sample_rate_hz
        self.rng = np.random.default_rng(seed)
        self.samples = self.noise(round(duration_s * sample_rate_hz)) * np.float32(noise)

    def noise(self, count):
        return self.rng.standard_normal(2 * count, "f4").view("c8") * np.float32(0.5**0.5)

    def add(self, waveform, offset_hz, start_s=0.0, snr_db=20.0, width_hz=None):
        """At `snr_db` within `width_hz`, or else within the whole band."""
        start = round(start_s * self.rate)
        waveform = waveform[: len(self.samples) - start]
        power = 10 ** (snr_db / 10) * (width_hz or self.rate) / self.rate
        gain = (power / np.mean(np.abs(waveform) ** 2)) ** 0.5
        tone = np.exp(2j * np.pi * offset_hz / self.rate * np.arange(len(waveform)))
        self.samples[start : start + len(waveform)] += gain * waveform * tone
        return self

    def add_flat(self, offset_hz, width_hz, start_s=0.0, duration_s=None, snr_db=20.0):
        """Noise with a rectangular spectrum, like OFDM."""
        count = round(duration_s * self.rate) if duration_s else len(self.samples)
        inside = np.abs(np.fft.fftfreq(count, 1 / self.rate)) <= width_hz / 2
        waveform = np.fft.ifft(self.noise(count) * inside)
        return self.add(waveform, offset_hz, start_s, snr_db, width_hz)

    def linear(self, symbol_rate_hz, duration_s, points=(1, 1j, -1, -1j), stagger=False):
        """Root-raised-cosine pulses with a roll-off of 0.35, which occupy 1.17 times the rate."""
        count, symbols = round(duration_s * self.rate), round(duration_s * symbol_rate_hz)
        values = self.rng.choice(np.array(points, complex), symbols)
        bins = np.rint(np.fft.fftfreq(count) * count).astype(int)
        delay = np.exp(-1j * np.pi * bins / symbols * stagger)
        real, imag = (np.fft.fft(part)[bins % symbols] for part in (values.real, values.imag))
        pulse = np.cos(np.pi / 2 * np.clip((np.abs(bins) / symbols - 0.325) / 0.35, 0, 1))
        return np.fft.ifft((real + 1j * imag * delay) * pulse)

    def keying(self, symbol_rate_hz, duration_s, codes):
        """Rectangular symbols; `codes` are the runs of levels to draw from."""
        drawn = self.rng.integers(len(codes), size=round(duration_s * symbol_rate_hz) + 1)
        levels = np.concatenate([codes[index] for index in drawn])
        times = np.arange(round(duration_s * self.rate)) / self.rate
        return levels[(times * symbol_rate_hz).astype(int)].astype(float)

    def fsk(self, symbol_rate_hz, duration_s, tones_hz):
        frequency = self.keying(symbol_rate_hz, duration_s, [[tone] for tone in tones_hz])
        return np.exp(2j * np.pi * np.cumsum(frequency) / self.rate)

    def detect(self):
        """The emissions that a detector finds, from the lowest frequency up."""
        detector = Detector(self.rate)
        return sorted(detector.process(self.samples) + detector.flush(), key=lambda e: e.offset_hz)


@pytest.fixture(scope="session")
def make_air():
    return Air
