"""Five waveforms that are no shipped class, and that training never saw.

Each function takes a length, a width in cycles per sample and a generator, and returns unit power.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

Signal = NDArray[np.complex128]

COSTAS_10 = np.array([2, 4, 8, 5, 10, 9, 7, 3, 6, 1])  # the powers of 2, modulo 11


def _oscillate(frequency: NDArray[np.float64]) -> Signal:
    return np.exp(2j * np.pi * frequency.cumsum())


def _hop(tones: NDArray[np.int_], order: int, count: int, width: float) -> Signal:
    """Orthogonal tones: their spacing is the hop rate."""
    spacing = width / order
    return _oscillate(spacing * (tones[(np.arange(count) * spacing).astype(int)] - (order - 1) / 2))


def fsk(order: int, count: int, width: float, rng: np.random.Generator) -> Signal:
    return _hop(rng.integers(order, size=count), order, count, width)


def costas(count: int, width: float, rng: np.random.Generator) -> Signal:
    return _hop(np.resize(np.roll(COSTAS_10 - 1, rng.integers(10)), count), 10, count, width)


def apsk16(count: int, width: float, rng: np.random.Generator) -> Signal:
    """DVB-S2's rings of 4 and 12 points, in root-raised-cosine pulses of roll-off 0.25."""
    rings = [r * np.exp(2j * np.pi * (np.arange(n) + 0.5) / n) for r, n in ((1, 4), (2.75, 12))]
    symbols = rng.choice(np.concatenate(rings), round(count * width / 1.25))
    bins = np.rint(np.fft.fftfreq(count) * count).astype(int)
    edge = np.clip((np.abs(bins) / len(symbols) - 0.375) / 0.25, 0, 1)
    samples = np.fft.ifft(np.fft.fft(symbols)[bins % len(symbols)] * np.cos(np.pi / 2 * edge))
    return samples / samples.std()


def sweep(count: int, width: float, rng: np.random.Generator) -> Signal:
    """Exponential, and repeated, with a time-bandwidth product of 150."""
    progress = (np.arange(count) * width / 150 + rng.random()) % 1
    return _oscillate(width * (np.expm1(2.5 * progress) / np.expm1(2.5) - 0.5))


STRANGERS: dict[str, Callable[[int, float, np.random.Generator], Signal]] = {
    "8FSK": partial(fsk, 8),
    "16FSK": partial(fsk, 16),
    "16APSK": apsk16,
    "Costas": costas,
    "sweep": sweep,
}
