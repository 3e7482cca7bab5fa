"""The rhythm of a two-level signal, which tells one remote control or sensor from another."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from dycocl.model.taught import BINS_PER_OCTAVE, Histogram, Rhythm
from dycocl.spectrum import Baseband

MOST_SAMPLES = 1 << 16
SMOOTHINGS = (1, 2, 4, 8, 16, 32, 64)  # samples
HYSTERESIS = 0.12  # of the distance between the two levels, each side of their middle
FEWEST_RUNS = 8
SHORTEST_PACKET = 24  # runs
REPEAT_ERROR = 0.02
PACKET_GAP = 1.4  # times the length that nine spaces in ten stay under


def amplitude_rhythm(baseband: Baseband) -> Rhythm | None:
    envelope = np.abs(baseband.samples[baseband.active][:MOST_SAMPLES])
    candidates = [uniform_filter1d(envelope, width) for width in SMOOTHINGS]
    return _rhythm(candidates, np.ones(len(envelope), bool), baseband.sample_rate_hz)[0]


def frequency_rhythm(baseband: Baseband) -> tuple[Rhythm | None, float]:
    """Also the distance between the two tones, in Hz."""
    samples = baseband.samples[baseband.active][:MOST_SAMPLES].astype(np.complex128)
    step = samples[1:] * samples[:-1].conj()
    level = uniform_filter1d(np.abs(step), SMOOTHINGS[-3])
    is_on = level > np.quantile(level, 0.95) / 8
    candidates = [np.angle(uniform_filter1d(step, width)) for width in SMOOTHINGS]
    rhythm, shift = _rhythm(candidates, is_on, baseband.sample_rate_hz)
    return rhythm, shift / (2 * np.pi) * baseband.sample_rate_hz


def _rhythm(
    candidates: list[NDArray[np.floating]], is_on: NDArray[np.bool_], sample_rate_hz: float
) -> tuple[Rhythm | None, float]:
    """Slice whichever smoothing of a series has the clearest two levels; also their distance."""
    if is_on.sum() < 2 * FEWEST_RUNS:
        return None, 0.0
    fits = [_two_levels(series[is_on]) for series in candidates]
    best = max(range(len(fits)), key=lambda index: fits[index].clarity)
    series, (low, high, _) = candidates[best], fits[best]
    offset = series - (low + high) / 2
    clear = np.flatnonzero(is_on & (np.abs(offset) > HYSTERESIS * (high - low)))
    is_mark = offset[clear] > 0
    changes = np.flatnonzero(np.diff(is_mark))
    edges = (clear[changes] + clear[changes + 1]) / 2
    # A run counts only if the transmitter stayed on all through it.
    is_whole = np.diff(np.cumsum(~is_on)[edges.astype(int)]) == 0
    seconds, is_mark = np.diff(edges) / sample_rate_hz, is_mark[changes[1:]]
    is_pair = is_whole[:-1] & is_whole[1:] & is_mark[:-1]
    if is_pair.sum() < FEWEST_RUNS // 2:
        return None, high - low
    spaces = seconds[is_whole & ~is_mark]
    gaps = np.flatnonzero(~is_mark & (seconds > PACKET_GAP * np.quantile(spaces, 0.9)))
    is_packet = np.diff(gaps) > SHORTEST_PACKET
    first, last = gaps[:-1][is_packet] + 1, gaps[1:][is_packet]
    rhythm = Rhythm(
        marks=_histogram(seconds[is_whole & is_mark]),
        spaces=_histogram(spaces),
        periods=_histogram((seconds[:-1] + seconds[1:])[is_pair]),
        packet_durations=_histogram(_repeated((edges[last] - edges[first]) / sample_rate_hz)),
        packet_pulses=_histogram(_repeated((last - first + 1) / 2)),
    )
    return rhythm, high - low


def _repeated(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Those close to the median, if they are at least two and most; else none."""
    if len(values) < 2:
        return values[:0]
    typical = values[np.abs(values / np.quantile(values, 0.5, method="higher") - 1) < REPEAT_ERROR]
    return typical if len(typical) >= max(2, len(values) / 2) else values[:0]


class _Levels(NamedTuple):
    low: float
    high: float
    clarity: float  # the share of the variance that two levels explain


def _two_levels(series: NDArray[np.floating]) -> _Levels:
    """Otsu's split, on a few thousand of the values."""
    values = np.sort(series[:: len(series) // 4096 + 1]).astype(np.float64)
    below = np.arange(1, len(values))
    low = values.cumsum()[:-1] / below
    high = (values.sum() - low * below) / below[::-1]
    explained = below * below[::-1] * (high - low) ** 2 / len(values) ** 2
    split = explained.argmax()
    return _Levels(low[split], high[split], explained[split] / (values.var() + 1e-300))


def _histogram(values: NDArray[np.float64]) -> Histogram:
    bins, counts = np.unique(np.rint(BINS_PER_OCTAVE * np.log2(values)), return_counts=True)
    return dict(
        zip(bins.astype(int).tolist(), (counts / counts.sum()).round(4).tolist(), strict=True)
    )
