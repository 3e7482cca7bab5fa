"""Blind symbol recovery, good enough to show a constellation."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft
from scipy.ndimage import uniform_filter1d

# The power that strips each class of its data, and the angle at which that leaves its points.
SYMMETRIES = {
    "BPSK": (2, 0.0),
    "QPSK": (4, np.pi / 4),
    "OQPSK": (4, np.pi / 4),
    "8PSK": (8, 0.0),
    "16QAM": (4, np.pi / 4),
    "64QAM": (4, np.pi / 4),
}
ROLL_OFF = 0.35  # the commonest; a wrong guess only blurs the points
OVERSAMPLING = 16  # samples a symbol, between which a straight line is close enough
TRACKING_SYMBOLS = 200  # over which the clock's and the carrier's phase are averaged
EDGE_SYMBOLS = 4  # where the filter has not settled


def recover_symbols(
    samples: NDArray[np.complex64], samples_per_symbol: float, modulation: str
) -> NDArray[np.complex128]:
    """Centred samples [n] of a class in SYMMETRIES to its symbols, at unit power."""
    count = round(len(samples) / samples_per_symbol)
    filtered = _matched(samples, samples_per_symbol, count * OVERSAMPLING)
    if modulation == "OQPSK":
        filtered = _without_stagger(filtered)
    symbols = _at_symbol_times(filtered)[EDGE_SYMBOLS:-EDGE_SYMBOLS]
    symbols /= np.sqrt(np.mean(np.abs(symbols) ** 2))
    return _without_carrier(symbols, *SYMMETRIES[modulation])


def _matched(
    samples: NDArray[np.complex64], samples_per_symbol: float, size: int
) -> NDArray[np.complex128]:
    """Through a root-raised-cosine filter, and resampled to `size`."""
    cycles = fft.fftfreq(len(samples))
    edge = (np.abs(cycles) * samples_per_symbol - (1 - ROLL_OFF) / 2) / ROLL_OFF
    passed = edge < 1
    spectrum = np.zeros(size, complex)
    bins = np.rint(cycles[passed] * len(samples)).astype(int)
    spectrum[bins] = fft.fft(samples)[passed] * np.cos(np.pi / 2 * edge[passed].clip(0))
    return fft.ifft(spectrum)


def _without_stagger(filtered: NDArray[np.complex128]) -> NDArray[np.complex128]:
    """Q delayed by half a symbol, once the carrier's phase has shown which part is Q."""
    rows = filtered.reshape(-1, OVERSAMPLING)
    turn = np.pi / 4 - _phase_track(np.mean(rows**4, axis=1)) / 4
    upright = (rows * np.exp(1j * turn)[:, None]).ravel()
    return upright.real + 1j * np.roll(upright.imag, OVERSAMPLING // 2)


def _at_symbol_times(filtered: NDArray[np.complex128]) -> NDArray[np.complex128]:
    """Oerder and Meyr: the power has a line at the symbol rate, whose phase is the timing."""
    power = np.abs(filtered.reshape(-1, OVERSAMPLING)) ** 2
    line = power @ np.exp(2j * np.pi * np.arange(OVERSAMPLING) / OVERSAMPLING)
    times = np.arange(len(line)) + _phase_track(line) / (2 * np.pi)
    return np.interp(times * OVERSAMPLING, np.arange(len(filtered)), filtered)


def _without_carrier(
    symbols: NDArray[np.complex128], power: int, angle: float
) -> NDArray[np.complex128]:
    """Viterbi and Viterbi: what turns in the symbols' `power`th power is the carrier."""
    return symbols * np.exp(1j * (angle - _phase_track(symbols**power) / power))


def _phase_track(line: NDArray[np.complex128]) -> NDArray[np.float64]:
    """The unwrapped phase [n] of a noisy tone [n] that may wander a little."""
    size = 16 * len(line)
    cycles = fft.fftfreq(size)[np.abs(fft.fft(line, size)).argmax()]
    steady = 2 * np.pi * cycles * np.arange(len(line))
    wander = uniform_filter1d(line * np.exp(-1j * steady), TRACKING_SYMBOLS)
    return steady + np.unwrap(np.angle(wander))
