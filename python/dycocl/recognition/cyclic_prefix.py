"""Finding OFDM whose symbols are too long for a frame, by the prefix that each one repeats."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft
from scipy.ndimage import uniform_filter1d

LONGEST_SPAN = 1 << 17
SHORTEST_SYMBOL = 24  # samples
FEWEST_SYMBOLS = 8
CANDIDATE_LAGS = 4
# A symbol's whole length over its useful part: prefixes run from a thirty-second to a third.
PERIOD_RANGE = (1.025, 1.35)
GREATEST_CORRELATION = 0.4  # more than a prefix can give, so the signal repeats for another reason
# Powers over the mean of their neighbours, which noise exceeds with a chance of exp(-threshold).
PEAK_THRESHOLD = 14.0
LINE_THRESHOLD = 15.0


class Prefix(NamedTuple):
    lag: int  # samples in a symbol's useful part
    symbol_rate: float  # per sample


def find_cyclic_prefix(samples: NDArray[np.complex64]) -> Prefix | None:
    """An echo also correlates at one lag, but only a prefix does so in step with a symbol clock."""
    samples = samples[:LONGEST_SPAN]
    longest_lag = len(samples) // FEWEST_SYMBOLS
    if longest_lag < 2 * SHORTEST_SYMBOL:
        return None
    spectrum = _without_tones(fft.fft(samples, fft.next_fast_len(len(samples) + longest_lag)))
    correlation = np.abs(fft.ifft(np.abs(spectrum) ** 2)[:longest_lag])
    correlation /= correlation[0]
    for lag in _peak_lags(correlation):
        cleaned = fft.ifft(spectrum)[: len(samples)]
        if rate := _symbol_clock(cleaned[lag:] * cleaned[:-lag].conj(), lag):
            return Prefix(lag, rate)
    return None


def _without_tones(spectrum: NDArray[np.complex64]) -> NDArray[np.complex64]:
    """Limit each bin to what noise of the general level could reach, at a scale of about 1."""
    magnitude = np.abs(spectrum) + np.finfo(np.float32).tiny
    level = np.exp(uniform_filter1d(np.log(magnitude), len(spectrum) // 8, mode="wrap")).max()
    return spectrum / np.maximum(magnitude, 3 * level)


def _peak_lags(correlation: NDArray[np.float32]) -> list[int]:
    """The lags that stand clear of the correlation round them, strongest first."""
    power = correlation.astype(np.float64) ** 2
    lags = np.arange(SHORTEST_SYMBOL, len(power) - 1)
    lags = lags[(power[lags] > power[lags - 1]) & (power[lags] >= power[lags + 1])]
    # A geometric mean, which the peak itself hardly moves, scaled to be noise's mean power.
    total = np.log(power + 1e-20).cumsum()
    low, high = lags // 2, np.minimum(2 * lags, len(power) - 1)
    around = np.exp((total[high] - total[low]) / (high - low) + np.euler_gamma)
    lags = lags[power[lags] > PEAK_THRESHOLD * around]
    lags = lags[np.argsort(-power[lags])[:CANDIDATE_LAGS]]
    return lags.tolist() if len(lags) and correlation[lags[0]] < GREATEST_CORRELATION else []


def _symbol_clock(product: NDArray[np.complex64], lag: int) -> float | None:
    """The rate at which the correlation at `lag` comes and goes, if it fits a prefix."""
    step = max(1, lag // 16)
    series = product[: len(product) // step * step].reshape(-1, step).sum(1)
    size = fft.next_fast_len(4 * len(series))
    power = np.abs(fft.fft(series, size)) ** 2
    # Pulses in one phase put equal lines either side of 0 Hz, nearly as strong as the mean.
    lines = np.minimum(power, np.roll(power[::-1], 1))
    cycle = size * step / lag
    low, high = round(cycle / PERIOD_RANGE[1]), round(cycle / PERIOD_RANGE[0])
    best = low + int(lines[low : high + 1].argmax())
    noise = np.median(power[1 : round(3 * cycle)]) / np.log(2)
    is_clock = 2 * lines[best] > LINE_THRESHOLD * noise and 0.3 < lines[best] / power[0] < 2
    return best / size / step if is_clock else None
