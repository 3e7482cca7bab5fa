"""The pieces in which samples come, from a recording, a pipe or a radio."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dycocl.tuning import Tuning

PIECE_SAMPLES = 1 << 18
LIVE_PIECE_S = 0.02  # short beside the delay that a person notices, long beside a call's overhead


def live_piece_samples(sample_rate_hz: float) -> int:
    """A power of two, so that no piece has to wait for the start of a radio's next transfer."""
    return min(1 << int(sample_rate_hz * LIVE_PIECE_S / 2).bit_length(), PIECE_SAMPLES)


class Piece(NamedTuple):
    """Consecutive samples. `tuning` is set where they do not continue the piece before."""

    samples: NDArray[np.complex64]
    tuning: Tuning | None = None
