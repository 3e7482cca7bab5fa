"""The rhythm of a two-level signal, which tells one remote control or sensor from another."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from dycocl.model.taught import BINS_PER_OCTAVE, Histogram, Packet, Rhythm
from dycocl.spectrum import Baseband

MOST_SAMPLES = 1 << 16
SMOOTHINGS = (1, 2, 4, 8, 16, 32, 64)  # samples
HYSTERESIS = 0.12  # of the distance between the two levels, each side of their middle
FEWEST_PULSES = 4
PRESENCE_SMOOTHING = 16  # samples
PRESENCE_LEVEL = 0.125  # of its full power, below which an FSK transmitter is off
SHORTEST_PACKET = 24  # runs
LONE_PACKET_SHARE = 0.8  # of all the runs
LONGEST_LONE_RUN = 5  # times the median run
REPEAT_ERROR = 0.02
PACKET_GAP = 1.4  # times the length that nine spaces in ten stay under


class _Runs(NamedTuple):
    seconds: NDArray[np.float64]
    is_mark: NDArray[np.bool_]
    is_whole: NDArray[np.bool_]  # the transmitter stayed on all through it
    step: float  # between the two levels


def amplitude_rhythm(baseband: Baseband) -> Rhythm | None:
    envelope = np.abs(baseband.active_samples[:MOST_SAMPLES])
    candidates = [uniform_filter1d(envelope, width) for width in SMOOTHINGS]
    runs = _slice(candidates, np.ones(len(envelope), bool), baseband.sample_rate_hz)
    rhythm = runs and _rhythm(runs)
    return rhythm.model_copy(update={"packet": _packet(runs)}) if runs and rhythm else None


def frequency_rhythm(baseband: Baseband) -> tuple[Rhythm | None, float]:
    """Also the distance between the two tones, in Hz."""
    samples = baseband.active_samples[:MOST_SAMPLES].astype(np.complex128)
    step = samples[1:] * samples[:-1].conj()
    level = uniform_filter1d(np.abs(step), PRESENCE_SMOOTHING)
    is_on = level > PRESENCE_LEVEL * np.quantile(level, 0.95)
    candidates = [np.angle(uniform_filter1d(step, width)) for width in SMOOTHINGS]
    runs = _slice(candidates, is_on, baseband.sample_rate_hz)
    if runs is None:
        return None, 0.0
    return _rhythm(runs), runs.step / (2 * np.pi) * baseband.sample_rate_hz


def _slice(
    candidates: list[NDArray[np.floating]], is_on: NDArray[np.bool_], sample_rate_hz: float
) -> _Runs | None:
    """Of whichever smoothing of a series has the clearest two levels."""
    if is_on.sum() < 2 * FEWEST_PULSES:
        return None
    fits = [_two_levels(series[is_on]) for series in candidates]
    best = max(range(len(fits)), key=lambda index: fits[index].clarity)
    series, (low, high, _) = candidates[best], fits[best]
    offset = series - (low + high) / 2
    clear = np.flatnonzero(is_on & (np.abs(offset) > HYSTERESIS * (high - low)))
    is_high = offset[clear] > 0
    changes = np.flatnonzero(np.diff(is_high))
    edges = (clear[changes] + clear[changes + 1]) / 2
    is_whole = np.diff(np.cumsum(~is_on)[edges.astype(int)]) == 0
    return _Runs(np.diff(edges) / sample_rate_hz, is_high[changes[1:]], is_whole, high - low)


def _rhythm(runs: _Runs) -> Rhythm | None:
    seconds, is_mark, is_whole, _ = runs
    is_pair = is_whole[:-1] & is_whole[1:] & is_mark[:-1]
    if is_pair.sum() < FEWEST_PULSES:
        return None
    return Rhythm(
        marks=_histogram(seconds[is_whole & is_mark]),
        spaces=_histogram(seconds[is_whole & ~is_mark]),
        periods=_histogram((seconds[:-1] + seconds[1:])[is_pair]),
    )


def _packet(runs: _Runs) -> Packet | None:
    """What lies between long spaces, if there is one such packet or most of them are alike."""
    is_space = ~runs.is_mark
    is_gap = is_space & (runs.seconds > PACKET_GAP * np.quantile(runs.seconds[is_space], 0.9))
    packets = np.split(runs.seconds * ~is_gap, np.flatnonzero(is_gap))
    packets = sorted((each for each in packets if len(each) > SHORTEST_PACKET), key=np.sum)
    if not packets:
        return None
    typical = packets[len(packets) // 2]
    alike = sum(abs(each.sum() / typical.sum() - 1) < REPEAT_ERROR for each in packets)
    is_repeated = alike >= max(2, len(packets) / 2)
    is_lone = len(typical) >= LONE_PACKET_SHARE * len(runs.seconds)
    may_hide_gaps = typical.max() > LONGEST_LONE_RUN * np.median(typical)
    if not is_repeated and (may_hide_gaps or not is_lone):
        return None
    return Packet(duration_s=typical.sum(), pulses=len(typical) // 2, is_repeated=bool(is_repeated))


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
