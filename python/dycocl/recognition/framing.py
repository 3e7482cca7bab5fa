"""Cutting an emission into frames at the scale that the network knows."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from dycocl.spectrum import Baseband, resample

# A width over the frames' rate. Wide frames show many symbols, and narrow ones their shape.
WIDE_OCCUPANCY = 0.4
NARROW_OCCUPANCY = 0.22
# Wide frames follow the core of an emission whose measured width is mostly faint skirts.
CORE_SHARE = 0.93
CORE_MARGIN = 2.0
NARROWEST_CORE = 0.15
CORE_SAMPLES = 1 << 15
MOST_FRAMES = 12  # at each occupancy
PAUSE_LEVEL = 0.2  # a frame with less of the strong frames' power than this is mostly a pause
LEAST_FILL = 0.9  # a short burst is stretched to fill this much of a frame
CANDIDATES_PER_FRAME = 4


def cut_frames(
    stretches: Sequence[Baseband], bandwidth_hz: float, frame_length: int
) -> NDArray[np.complex64]:
    """[N, frame_length], from all through an emission but not from its pauses."""
    if not stretches:
        return np.empty((0, frame_length), np.complex64)
    core_hz = min(bandwidth_hz, CORE_MARGIN * _core_width_hz(stretches[0]))
    core_hz = max(core_hz, NARROWEST_CORE * bandwidth_hz)
    spans_s = (
        frame_length * WIDE_OCCUPANCY / core_hz,
        frame_length * NARROW_OCCUPANCY / bandwidth_hz,
    )
    # Both spans shrink to the same for a short burst, whose frames are then cut once.
    places = dict.fromkeys(place for span_s in spans_s for place in _choose(stretches, span_s))
    frames = [
        _frame(stretches[index], centre, span, frame_length) for index, centre, span in places
    ]
    return np.array(frames, np.complex64).reshape(-1, frame_length)


def _core_width_hz(stretch: Baseband) -> float:
    """The width about 0 Hz that holds most of the power, without the clicks and splatter."""
    active = stretch.active_samples[:CORE_SAMPLES]
    size = fft.next_fast_len(len(active))
    density = np.abs(fft.fft(active, size)).astype(np.float64) ** 2
    within = (density + density[::-1]).cumsum()[: size // 2 + 1]
    return (
        2 * (np.searchsorted(within, CORE_SHARE * within[-1]) + 1) / size * stretch.sample_rate_hz
    )


def _choose(stretches: Sequence[Baseband], span_s: float) -> list[tuple[int, int, int]]:
    """For each frame: its stretch's index, and its centre and length in that stretch's samples."""
    places, levels = [], []
    for index, stretch in enumerate(stretches):
        active = stretch.active_samples
        span = span_s * stretch.sample_rate_hz
        span = max(2, round(min(span, len(active) / LEAST_FILL)))
        inside = min(span, len(active))
        count = min(round(2 * len(active) / span) - 1, CANDIDATES_PER_FRAME * MOST_FRAMES)
        starts = np.linspace(0, len(active) - inside, max(1, count)).astype(int)
        places += [(index, stretch.active.start + start + inside // 2, span) for start in starts]
        levels += [_level(active[start : start + inside]) for start in starts]
    strong = np.flatnonzero(np.array(levels) >= PAUSE_LEVEL * np.quantile(levels, 0.9))
    spread = np.linspace(0, len(strong) - 1, min(len(strong), MOST_FRAMES)).round().astype(int)
    return [places[index] for index in strong[spread]]


def _level(samples: NDArray[np.complex64]) -> float:
    return float(np.vdot(samples, samples).real) / len(samples)


def _frame(stretch: Baseband, centre: int, span: int, frame_length: int) -> NDArray[np.complex64]:
    reach = span // 2 + span // 16 + 2  # the margin takes the resampler's ringing
    start = max(0, centre - reach)
    samples = resample(stretch.samples[start : centre + reach], frame_length / span)
    first = round((centre - start) * frame_length / span) - frame_length // 2
    frame = samples[max(0, min(first, len(samples) - frame_length)) :][:frame_length]
    return np.pad(frame, (0, frame_length - len(frame)))
