"""The models and bands that are timed."""

from typing import NamedTuple

RATE_HZ = 2.4e6
SHORT_S = 1.0
PAPER_1024 = "paper-1024"  # made for the run, with random weights
MODELS = ("compact-1024", "compact-128", "replica-128", PAPER_1024)


class Band(NamedTuple):
    occupied: float  # the share of its area in time and frequency
    channels: int
    duty: float = 1.0
    burst_s: float = 1e9


BANDS = {
    "sparse": Band(0.01, channels=2, duty=0.2, burst_s=0.1),
    "steady": Band(0.1, channels=6),
    "bursty": Band(0.1, channels=6, duty=0.4, burst_s=0.2),
    "crowded": Band(0.25, channels=16, duty=0.4, burst_s=0.08),
}
