"""The library from NumPy alone: teach one burst, then find and name two more."""

import numpy as np

from dycocl.recognition.band_monitor import BandMonitor
from dycocl.tuning import Tuning

RATE_HZ = 250e3
rng = np.random.default_rng(0)


def fsk(baud: float, offset_hz: float) -> np.ndarray:
    """400 random bits as complex samples, on two tones that are `baud` apart."""
    bits = rng.integers(2, size=400).repeat(round(RATE_HZ / baud))
    frequency_hz = offset_hz + baud * (bits - 0.5)
    return np.exp(2j * np.pi * frequency_hz.cumsum() / RATE_HZ)


def band(*bursts: np.ndarray) -> np.ndarray:
    """The bursts in turn, with pauses and noise, as complex64."""
    pause = np.zeros(50_000)
    clean = np.concatenate([pause, *(np.append(burst, pause) for burst in bursts)])
    noise = rng.normal(scale=0.1, size=2 * len(clean)).view(complex)
    return (0.1 * (clean + noise)).astype(np.complex64)


monitor = BandMonitor(Tuning(RATE_HZ))

[heard] = monitor.process(band(fsk(5_000, 40e3))) + monitor.flush()
monitor.recogniser.teach("doorbell", [monitor.recogniser.signature_of(heard.id)])

# The doorbell again, on another frequency, and then a faster stranger.
for record in monitor.process(band(fsk(5_000, -60e3), fsk(25_000, 40e3))) + monitor.flush():
    print(f"{record.offset_hz / 1e3:+.0f} kHz  {record.modulation}  {record.label}")
