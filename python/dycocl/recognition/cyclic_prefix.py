"""Finding OFDM whose symbols are too long for a frame, by the prefix that each one repeats."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import fft
from scipy.ndimage import uniform_filter1d

from dycocl.spectrum.arrays import energy_of, median, power_of

LONGEST_SPAN = 1 << 17
SHORTEST_SYMBOL = 24  # samples
FEWEST_SYMBOLS = 8
GREATEST_SAMPLE = 1e30  # a transform of greater ones would overflow
CANDIDATE_LAGS = 10  # pilots put stronger peaks at fractions of the true lag
# A symbol's whole length over its useful part: prefixes run from a thirty-second to a third.
PERIOD_RANGE = (1.025, 1.35)
GREATEST_CORRELATION = 0.4  # more than a prefix can give, so the signal repeats for another reason
# Powers over the mean of their neighbours, which noise exceeds with a chance of exp(-threshold).
PEAK_THRESHOLD = 14.0
LINE_THRESHOLD = 8.0  # for two lines at once
MEAN_THRESHOLD = 4.0  # the mean is stronger than any line, and far cheaper to test
LEAST_LINE_SHARE = 0.3  # of the mean's power
STEPS_PER_LAG = 8  # in which the correlation is followed through time; coarser ones weaken its line
PADDING = 4  # keeps a line from falling between two bins
LEVEL_BINS = 512  # about this many bins tell the general level of an eighth of the band


def has_cyclic_prefix(samples: NDArray[np.complex64], parts: int = 1) -> bool:
    """Whether one prefix shows in each of `parts` equal parts of the band.

    An echo also correlates at one lag, but only a prefix does so in step with a symbol clock.
    """
    samples = samples[:LONGEST_SPAN]
    longest_lag = len(samples) // FEWEST_SYMBOLS
    if longest_lag < 2 * SHORTEST_SYMBOL or not 0 < np.abs(samples).max() < GREATEST_SAMPLE:
        return False
    spectrum = _without_tones(fft.fft(samples, fft.next_fast_len(len(samples) + longest_lag)))
    correlation = np.abs(fft.rfft(power_of(spectrum))[:longest_lag])
    lags = _peak_lags(correlation / correlation[0])
    if not lags:
        return False
    for low, high in pairwise(-(-part * len(spectrum) // parts) for part in range(parts + 1)):
        within = np.zeros_like(spectrum)
        within[low:high] = spectrum[low:high]
        cleaned = fft.ifft(within, overwrite_x=True)[: len(samples)]
        conjugate = cleaned.conj()
        lags = [lag for lag in lags if _follows_symbol_clock(cleaned[lag:], conjugate[:-lag], lag)]
        if not lags:
            return False
    return True


def _without_tones(spectrum: NDArray[np.complex64]) -> NDArray[np.complex64]:
    """Limit each bin to what noise of the general level could reach, at a scale of about 1."""
    magnitude = np.abs(spectrum) + np.finfo(np.float32).tiny
    logs = np.log(magnitude[:: max(len(spectrum) // (8 * LEVEL_BINS), 1)])
    level = np.exp(uniform_filter1d(logs, len(logs) // 8, mode="wrap")).max()
    return spectrum * (1 / np.maximum(magnitude, 3 * level))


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


def _follows_symbol_clock(
    late: NDArray[np.complex64], early_conjugate: NDArray[np.complex64], lag: int
) -> bool:
    """Whether the correlation at `lag` comes and goes at a rate that fits a prefix."""
    step = lag // STEPS_PER_LAG
    series = _summed(late * early_conjugate, step)
    if abs(series.sum()) ** 2 < MEAN_THRESHOLD * energy_of(series):
        return False
    power = _cycle_power(series)
    cycle = len(power) * step / lag
    bins = np.arange(round(cycle / PERIOD_RANGE[1]), round(cycle / PERIOD_RANGE[0]) + 1)
    # Pulses in one phase put equal lines either side of 0 Hz, nearly as strong as the mean.
    lines = np.minimum(power[bins], power[-bins])
    line = lines.max()
    return bool(
        line > LEAST_LINE_SHARE * power[0]
        and line > LINE_THRESHOLD * median(power[1 : round(3 * cycle)]) / np.log(2)
        # A keyed signal has such lines at every lag, also at none.
        and line > _cycle_power(_summed(late * late.conj(), step))[bins[lines.argmax()]]
    )


def _summed(values: NDArray[np.complex64], step: int) -> NDArray[np.complex64]:
    return np.einsum("ns->n", values[: len(values) // step * step].reshape(-1, step))


def _cycle_power(series: NDArray[np.complex64]) -> NDArray[np.float32]:
    return power_of(fft.fft(series, fft.next_fast_len(PADDING * len(series))))
