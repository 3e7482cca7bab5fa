"""Cutting an emission into frames at the scale that the network knows."""

import numpy as np
from numpy.typing import NDArray

from dycocl.spectrum import Baseband, Emission, resample

# The emission's width over the frames' rate. The first shows many symbols, the second their shape.
OCCUPANCIES = (0.4, 0.22)
MOST_FRAMES = 12  # at each occupancy
PAUSE_LEVEL = 0.2  # a frame with less of the strong frames' power than this is mostly a pause
LEAST_FILL = 0.9  # a short burst is stretched to fill this much of a frame
CANDIDATES_PER_FRAME = 4


def cut_frames(emission: Emission, frame_length: int) -> NDArray[np.complex64]:
    """[N, frame_length], from all through the emission but not from its pauses."""
    frames = [
        _frame(stretch, centre, span, frame_length)
        for occupancy in OCCUPANCIES
        for stretch, centre, span in _choose(emission, frame_length * occupancy)
    ]
    return np.array(frames, np.complex64).reshape(-1, frame_length)


def _choose(emission: Emission, cycles: float) -> list[tuple[Baseband, int, int]]:
    """The centres and lengths of spans that last `cycles` over the emission's bandwidth."""
    places, levels = [], []
    for stretch in emission.stretches:
        active = stretch.samples[stretch.active]
        span = cycles * stretch.sample_rate_hz / emission.bandwidth_hz
        span = max(2, round(min(span, len(active) / LEAST_FILL)))
        inside = min(span, len(active))
        count = min(round(2 * len(active) / span) - 1, CANDIDATES_PER_FRAME * MOST_FRAMES)
        starts = np.linspace(0, len(active) - inside, max(1, count)).astype(int)
        places += [(stretch, stretch.active.start + start + inside // 2, span) for start in starts]
        levels += [_level(active[start : start + inside]) for start in starts]
    if not places:
        return []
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
