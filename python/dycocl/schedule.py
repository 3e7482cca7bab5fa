"""Where a radio listens, and for how long."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from dycocl.errors import CaptureError

MOST_STEPS = 100_000  # 0 to 6 GHz at 250 kS/s takes 32,000
USABLE_BAND = 0.75  # of the sample rate; the rest lies on the skirts of the radio's filter


@dataclass(frozen=True)
class Schedule:
    """Where to listen, round and round. A single centre is never left."""

    centres_hz: Sequence[float | None]
    dwell_s: float = 1.0
    settle_s: float = 0.25  # for a command to reach the radio and its oscillator to lock


def centres_covering(low_hz: float, high_hz: float, sample_rate_hz: float) -> list[float]:
    """The fewest evenly spaced centres whose usable bands cover the range."""
    steps = (high_hz - low_hz) / (USABLE_BAND * sample_rate_hz)
    if steps > MOST_STEPS:
        raise CaptureError(f"the range takes over {MOST_STEPS:,} steps; narrow it, or raise --rate")
    count = max(math.ceil(steps), 1)
    return [low_hz + (step + 0.5) * (high_hz - low_hz) / count for step in range(count)]
