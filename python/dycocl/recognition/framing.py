"""Cutting an emission into frames at the scale that the network knows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import fft

from dycocl.spectrum import Baseband, resample
from dycocl.spectrum.arrays import power_of, quantile

# A width over the frames' rate. Wide frames show many symbols, and narrow ones their shape.
WIDE_OCCUPANCY = 0.4
NARROW_OCCUPANCY = 0.22
# Wide frames follow the core of an emission whose measured width is mostly faint skirts.
CORE_SHARE = 0.93
CORE_MARGIN = 2.0
NARROWEST_CORE = 0.15
CORE_SAMPLES = 1 << 15
CORE_BINS = 1 << 10
MOST_FRAMES = 12  # at each occupancy
PAUSE_LEVEL = 0.2  # a frame with less of the strong frames' power than this is mostly a pause
LEAST_FILL = 0.9  # a short burst is stretched to fill this much of a frame
CANDIDATES_PER_FRAME = 4


class Place(NamedTuple):
    """Where a frame lies, in the samples of a stretch."""

    stretch: int  # its index
    centre: int
    span: int


def cut_frames(
    stretches: Sequence[Baseband], bandwidth_hz: float, frame_length: int
) -> NDArray[np.complex64]:
    """[N, frame_length], from all through an emission but not from its pauses."""
    return frames_at(stretches, frame_places(stretches, bandwidth_hz, frame_length), frame_length)


def frame_places(
    stretches: Sequence[Baseband], bandwidth_hz: float, frame_length: int
) -> list[Place]:
    """The wide frames in order of time, and then the narrow ones."""
    if not stretches:
        return []
    core_hz = min(bandwidth_hz, CORE_MARGIN * _core_width_hz(stretches[0]))
    core_hz = max(core_hz, NARROWEST_CORE * bandwidth_hz)
    spans_s = (
        frame_length * WIDE_OCCUPANCY / core_hz,
        frame_length * NARROW_OCCUPANCY / bandwidth_hz,
    )
    # Both spans shrink to the same for a short burst, whose frames are then cut once.
    return list(dict.fromkeys(place for span_s in spans_s for place in _choose(stretches, span_s)))


def frames_at(
    stretches: Sequence[Baseband], places: Sequence[Place], frame_length: int
) -> NDArray[np.complex64]:
    """[places, frame_length]"""
    frames = np.zeros((len(places), frame_length), np.complex64)
    for frame, (index, centre, span) in zip(frames, places, strict=True):
        reach = span // 2 + span // 16 + 2  # the margin takes the resampler's ringing
        start = max(0, centre - reach)
        samples = resample(stretches[index].samples[start : centre + reach], frame_length / span)
        first = round((centre - start) * frame_length / span) - frame_length // 2
        samples = samples[max(0, min(first, len(samples) - frame_length)) :][:frame_length]
        frame[: len(samples)] = samples
    return frames


def _core_width_hz(stretch: Baseband) -> float:
    """The width about 0 Hz that holds most of the power, without the clicks and splatter."""
    active = stretch.active_samples[:CORE_SAMPLES]
    size = min(fft.next_fast_len(len(active)), CORE_BINS)
    # Many short transforms are several times quicker than one long one.
    segments = np.zeros((-(-len(active) // size), size), np.complex64)
    segments.ravel()[: len(active)] = active
    density = power_of(fft.fft(segments, norm="forward", overwrite_x=True)).sum(axis=0)
    within = (density + density[::-1])[: size // 2 + 1].cumsum(dtype=np.float64)
    return 2 * (within.searchsorted(CORE_SHARE * within[-1]) + 1) / size * stretch.sample_rate_hz


def _choose(stretches: Sequence[Baseband], span_s: float) -> list[Place]:
    places, levels = [], []
    for index, stretch in enumerate(stretches):
        active = stretch.active_samples
        span = span_s * stretch.sample_rate_hz
        span = max(2, round(min(span, len(active) / LEAST_FILL)))
        inside = min(span, len(active))
        count = min(round(2 * len(active) / span) - 1, CANDIDATES_PER_FRAME * MOST_FRAMES)
        starts = [int(start) for start in _spread(len(active) - inside, max(1, count))]
        places += [(index, stretch.active.start + start + inside // 2, span) for start in starts]
        levels += _levels(active, starts, inside)
    least = PAUSE_LEVEL * quantile(np.array(levels), 0.9)
    strong = [place for place, level in zip(places, levels, strict=True) if level >= least]
    chosen = _spread(len(strong) - 1, min(len(strong), MOST_FRAMES))
    return [Place(*strong[round(index)]) for index in chosen]


def _spread(last: int, count: int) -> list[float]:
    """Even steps from 0 to `last`."""
    return [step * last / max(count - 1, 1) for step in range(count)]


def _levels(samples: NDArray[np.complex64], starts: list[int], count: int) -> list[float]:
    """The mean power of `count` samples from each start."""
    parts = sliding_window_view(samples, count)[starts].view(np.float32)
    return (np.einsum("sp,sp->s", parts, parts) / count).tolist()
