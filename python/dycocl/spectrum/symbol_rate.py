"""The symbol rate, from the lines that keying puts into a signal's cycle spectra.

Each kind of signal shows its clock in another feature, and most features also have lines at
harmonics and fractions of the rate. So each is searched only where its own line can lie.
All rates and widths here are in cycles a sample.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft
from scipy.ndimage import uniform_filter1d

from dycocl.spectrum.arrays import dot, power_of, with_edges

_LEAST_SAMPLES = 64
_MOST_SAMPLES = 2**14
_MARGIN = 8.0  # noise passes for a line about once in e to this power
_LEAD = 2.0  # of the best line over the next
_BACKGROUND_BINS = 129
# Where a line is looked for, in units of the bandwidth.
_LINEAR_RATES = (0.5, 1.15)
_LINEAR_AND_LOWER_RATES = (0.1, _LINEAR_RATES[1])
_FSK_RATES = (0.15, 1.4)
_OQPSK_SPACINGS = (1.12, 1.9)
_MSK_SPACINGS = (0.75, 1.12)
_SMOOTHING = (1, 3, 9)  # before edges are timed, in units of 1 / bandwidth
_MOST_SPANS = 1200  # of the smoothing, in which edges are looked for
_LEAST_EDGES = 24  # also the size of the groups in which they are compared
_MOST_GROUPS = 50
_MOST_OFF_LEVEL = 0.6  # of the on level, in amplitude keying
_GAPS = (0.5, 100)  # the shortest between edges, in units of 1 / bandwidth; longer ones are slots
_GRID_RATES = (0.55, 1.3)  # in units of 1 / the shortest gap between edges
# How well edges keep to a grid: 1 is perfectly, and edges at random reach 0.2.
_LEAST_COHERENCE, _CLEAR_COHERENCE = 0.35, 0.65
_TICKS = 8  # steps in which the shortest gap between edges is timed


class _Line(NamedTuple):
    score: float
    rate: float


_NO_LINE = _Line(0, 0)


def symbol_rate(
    samples: NDArray[np.complex64], bandwidth: float, is_linear: bool = False
) -> float | None:
    """The rate of a centred signal, [n]. For on-off keying, a symbol is the shortest pulse."""
    x = samples[:_MOST_SAMPLES]
    amplitude = np.abs(x)
    if len(x) < _LEAST_SAMPLES or not (peak := amplitude.max()):
        return None
    x, amplitude = x * (1 / peak), amplitude * (1 / peak)
    least = np.log(len(x)) + _MARGIN

    if is_linear:
        # A line that also leads all those below it leaves nothing to ask the other features.
        lone = _strongest_line(amplitude**2, _LINEAR_AND_LOWER_RATES, bandwidth)
        if lone.score > least and _within(lone.rate / bandwidth, _LINEAR_RATES):
            return lone.rate

    turn = x[1:] * x[:-1].conj()
    # Sharp keying has strong harmonics in every spectrum, so its edges are asked first.
    grid = max(_keying_grid(amplitude, turn, round(s / bandwidth), bandwidth) for s in _SMOOTHING)
    if grid.score > _CLEAR_COHERENCE:
        return grid.rate

    envelope = _strongest_line(amplitude**2, _LINEAR_RATES, bandwidth)
    pair = _line_pair(x * x)
    has_pair = pair.score > least - _MARGIN / 2  # each line bears half of the proof
    spacing = pair.rate / bandwidth
    if has_pair and pair.score > envelope.score and _within(spacing, _OQPSK_SPACINGS):
        return pair.rate / 2
    swing = _strongest_line(_smooth(turn.imag, round(0.5 / bandwidth)) ** 2, _FSK_RATES, bandwidth)
    if envelope.score > max(least, swing.score / 2):
        return envelope.rate
    if grid.score > _LEAST_COHERENCE:
        return grid.rate
    if has_pair and _within(spacing, _MSK_SPACINGS):
        return pair.rate
    return swing.rate if swing.score > least else None


def _within(value: float, bounds: tuple[float, float]) -> bool:
    return bounds[0] < value < bounds[1]


def _smooth(values: NDArray[np.float32], span: int) -> NDArray[np.float32]:
    return uniform_filter1d(values, span) if span > 1 else values


def _padded(count: int) -> int:
    """A short signal's lines are weak, and must not be lost between two bins."""
    return fft.next_fast_len(min(2 * count, _MOST_SAMPLES), real=True)


def _scores(power: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each bin over the greater of the backgrounds on its two sides, so that a step is no line."""
    span = min(_BACKGROUND_BINS, len(power) // 8 | 1)
    level = with_edges(uniform_filter1d(np.sqrt(power), span), span // 2)
    background = np.maximum(level[: len(power)], level[-len(power) :]) ** 2 * (4 / np.pi)
    return power / (background + np.finfo(np.float32).tiny)


def _strongest_line(
    feature: NDArray[np.float32], rates: tuple[float, float], bandwidth: float
) -> _Line:
    size = _padded(len(feature))
    scores = _scores(power_of(fft.rfft(feature - feature.mean(), size)))
    low, high = (int(rate * bandwidth * size) + 1 for rate in rates)
    if not len(scores[low:high]):
        return _NO_LINE
    best = low + int(scores[low:high].argmax())
    score, reach = float(scores[best]), best // 100 + 2
    scores[max(best - reach, 0) : best + reach + 1] = 0
    # One line among many like it is the pitch of a voice, or a repeating frame.
    return _Line(score, best / size) if score > _LEAD * scores[low:high].max() else _NO_LINE


def _line_pair(squared: NDArray[np.complex64]) -> _Line:
    """The spacing of the two strongest lines, which OQPSK and MSK have on either side of 0."""
    size = _padded(len(squared))
    scores = _scores(fft.fftshift(power_of(fft.fft(squared, size))))
    below = int(scores[: size // 2].argmax())
    above = size // 2 + int(scores[size // 2 :].argmax())
    if abs(above + below - size) > (above - below) / 4:
        return _NO_LINE
    return _Line(float(min(scores[below], scores[above])), (above - below) / size)


def _keying_grid(
    amplitude: NDArray[np.float32], turn: NDArray[np.complex64], span: int, bandwidth: float
) -> _Line:
    """The clock that the edges of amplitude or frequency keying fall on, scored from 0 to 1."""
    if len(amplitude) < span * _LEAST_EDGES:
        return _NO_LINE
    # Smoothed values change slowly, so a few of them in each span are enough.
    step = max(span // 3, 1)
    level = _smooth(amplitude[1 : 1 + span * _MOST_SPANS], span)[::step].copy()
    swing = _smooth(turn.imag[: span * _MOST_SPANS], span)[::step]
    frequency = swing / (level * level + np.finfo(np.float32).tiny)
    middle, always = _midpoint(level), np.ones(len(level), np.bool_)
    on = level > middle
    levels = _means(level, on)
    if levels and levels[0] <= _MOST_OFF_LEVEL * levels[1]:
        waves = [(frequency - _midpoint(frequency[on]), on), (level - middle, always)]
    else:
        waves = [(frequency - _midpoint(frequency), always)]
    best = max(_edge_grid(wave, valid, bandwidth * step) for wave, valid in waves)
    return _Line(best.score, best.rate / step)


def _midpoint(values: NDArray[np.float32]) -> np.float32:
    """Halfway between the two levels that the values gather at, by two rounds of k-means."""
    middle = values.sum() / np.float32(len(values))
    for _ in range(2):
        if levels := _means(values, values > middle):
            middle = np.float32(sum(levels) / 2)
    return middle


def _means(values: NDArray[np.float32], is_high: NDArray[np.bool_]) -> tuple[float, float] | None:
    """Of the low values and of the high ones, if there are both."""
    count = np.count_nonzero(is_high)
    if not 0 < count < len(values):
        return None
    upper = dot(values, is_high.astype(np.float32))
    return (float(values.sum()) - upper) / (len(values) - count), upper / count


def _edge_grid(wave: NDArray[np.float32], valid: NDArray[np.bool_], bandwidth: float) -> _Line:
    sign = wave > 0
    index = ((sign[1:] != sign[:-1]) & valid[1:] & valid[:-1]).nonzero()[0]
    if len(index) < _LEAST_EDGES:
        return _NO_LINE
    times = index + wave[index] / (wave[index] - wave[index + 1]).astype(np.float64)
    gaps = np.sort(times[1:] - times[:-1])
    shortest = gaps[len(gaps) // 6]
    # A tone has edges too, but they are neither sharp nor ever several symbols apart.
    tone = gaps[-len(gaps) // 20] < 1.5 * shortest and shortest * bandwidth < 2
    if tone or not _within(shortest * bandwidth, _GAPS):
        return _NO_LINE
    ticks = np.rint((times - times[0]) * (_TICKS / shortest)).astype(np.intp)
    size = fft.next_fast_len(int(ticks[-1]) + 1, real=True)
    power = power_of(fft.rfft(np.bincount(ticks).astype(np.float32), size))
    low, high = (int(rate * size / _TICKS) + 1 for rate in _GRID_RATES)
    best = low + int(power[low:high].argmax())
    if power[best] < (np.log(high - low) + _MARGIN / 2) * len(times):
        return _NO_LINE
    # Each packet of a train has its own phase, so only nearby edges are compared.
    count = min(len(ticks) // _LEAST_EDGES, _MOST_GROUPS)
    groups = ticks[: count * _LEAST_EDGES].reshape(-1, _LEAST_EDGES)
    coherence = np.abs(np.exp(2j * np.pi * best / size * groups).mean(axis=1)).mean()
    return _Line(float(coherence), best / size * _TICKS / shortest)
