"""Pair the signals of a scene with the boxes that a detector found."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

import numpy as np
from gnuradio.dycocl.scenes.scene import Signal
from scipy.optimize import linear_sum_assignment

from dycocl.classes import CARRIER

LEAST_OVERLAP = 0.5


class Box(Protocol):
    @property
    def sample_start(self) -> int: ...
    @property
    def sample_count(self) -> int: ...
    @property
    def offset_hz(self) -> float: ...
    @property
    def bandwidth_hz(self) -> float: ...


Found = TypeVar("Found", bound=Box)


def match(signals: Sequence[Signal], found: Sequence[Found]) -> list[tuple[Signal, Found]]:
    """One-to-one pairs whose intersection over union is at least a half, in `signals`' order."""
    overlaps = np.array([[overlap(signal, box) for box in found] for signal in signals])
    overlaps = overlaps.reshape(len(signals), len(found))
    overlaps[overlaps < LEAST_OVERLAP] = 0
    rows, columns = linear_sum_assignment(overlaps, maximize=True)
    return [(signals[i], found[j]) for i, j in zip(rows, columns, strict=True) if overlaps[i, j]]


def overlap(signal: Signal, box: Box) -> float:
    """Intersection over union in time and frequency.

    A carrier's true width is only nominal, so a narrower box is first widened to it.
    """
    width_hz = max(box.bandwidth_hz, signal.bandwidth_hz if signal.modulation == CARRIER else 0)
    samples = _common(signal.sample_start, signal.sample_count, box.sample_start, box.sample_count)
    hertz = _common(
        signal.offset_hz - signal.bandwidth_hz / 2,
        signal.bandwidth_hz,
        box.offset_hz - width_hz / 2,
        width_hz,
    )
    areas = signal.sample_count * signal.bandwidth_hz + box.sample_count * width_hz
    return samples * hertz / (areas - samples * hertz)


def _common(start: float, length: float, other_start: float, other_length: float) -> float:
    return max(0, min(start + length, other_start + other_length) - max(start, other_start))
