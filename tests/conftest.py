from pathlib import Path

import numpy as np
import pytest

from dycocl.recognition.record import Record


@pytest.fixture
def record():
    """A finished emission in a band sampled at 1 MS/s."""
    return Record(
        id=7,
        state="end",
        sample_start=200_000,
        sample_count=100_000,
        time_s=0.2,
        duration_s=0.1,
        utc="2024-01-02T03:04:05.200000Z",
        offset_hz=250e3,
        freq_hz=434.17e6,
        bandwidth_hz=50e3,
        power_dbfs=-20.0,
        snr_db=18.0,
        symbol_rate_hz=40e3,
        modulation="QPSK",
        confidence=0.97,
        label="QPSK",
    )


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings and frames, which is not part of the project."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the real data in ../shared")
    return folder


@pytest.fixture(scope="session")
def offair(real_data):
    return real_data / "offair"


class Signals:
    """Simple test signals in NumPy, which share no code with the training simulator."""

    @staticmethod
    def noise(count, power=1.0, seed=0):
        parts = np.random.default_rng(seed).standard_normal(2 * count, np.float32)
        return parts.view(np.complex64) * np.float32((power / 2) ** 0.5)

    @staticmethod
    def psk(order, count, samples_per_symbol=4, seed=0):
        """Unit power, with root-raised-cosine pulses of roll-off 0.35."""
        impulses = np.zeros(count, complex)
        phases = np.random.default_rng(seed).integers(order, size=-(-count // samples_per_symbol))
        impulses[::samples_per_symbol] = np.exp(2j * np.pi * phases / order)
        edge = (np.abs(np.fft.fftfreq(count)) * samples_per_symbol - 0.325) / 0.35
        samples = np.fft.ifft(np.fft.fft(impulses) * np.cos(np.pi / 2 * edge.clip(0, 1)))
        return (samples / samples.std()).astype(np.complex64)

    @staticmethod
    def ofdm(count, size, prefix, seed=0):
        """Unit power, on every subcarrier."""
        grid = np.random.default_rng(seed).integers(4, size=(count // size + 1, size))
        symbols = np.fft.ifft(1j**grid, norm="ortho")
        return np.hstack([symbols[:, size - prefix :], symbols]).ravel()[:count].astype("c8")

    @classmethod
    def band(cls, count=300_000):
        """At 1 MS/s: 50 kBd QPSK at +200 kHz from 0.05 s, and BPSK at -300 kHz to the end."""
        samples = cls.noise(count, 1e-4)
        for order, offset, start, stop in (
            (4, 0.2, 50_000, 110_000),
            (2, -0.3, count - 40_000, count),
        ):
            mixer = np.exp(2j * np.pi * offset * np.arange(stop - start))
            samples[start:stop] += 0.03 * cls.psk(order, stop - start, 20) * mixer
        return samples


@pytest.fixture(scope="session")
def signals():
    return Signals
