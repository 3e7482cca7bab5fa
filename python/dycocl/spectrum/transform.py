"""The short-time Fourier transform of one block of a stream.

Row r is the transform of the Hann-weighted samples around sample r * hop. Rows overlap by half, so
they add up to the input again and any band can be rebuilt from them. Detection looks at cells,
each the mean power of a few rows. Bins run from the lowest frequency up.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

CELL_ROWS = 4
BLOCK_CELLS = 32
BLOCK_ROWS = BLOCK_CELLS * CELL_ROWS
NOISE_BINS = 1.5  # a Hann window's noise bandwidth
CORRELATED_BINS = 1.94  # this many neighbouring bins average like one independent value

_SIZES = (16, 4096)
_SIZE_PER_ROOT_HZ = 1.6  # 64 bins at 2 kS/s, and 2048 at 2.4 MS/s
_LEAST_FRAMES = 16  # in the whole of a short stream


def transform_size(sample_rate_hz: float, sample_count: float = np.inf) -> int:
    """A faster stream gets both finer times and more bins; a very short one gets fewer bins."""
    balanced = np.round(np.log2(_SIZE_PER_ROOT_HZ * sample_rate_hz**0.5))
    affordable = np.floor(np.log2(max(sample_count / _LEAST_FRAMES, 1)))
    return int(np.clip(2 ** min(balanced, affordable), *_SIZES))


def window_gain(size: int) -> float:
    """Makes the powers of a row's bins add up to that of its samples."""
    return 2 / (size * NOISE_BINS**0.5)


@dataclass(frozen=True)
class Block:
    """What detection takes in one step."""

    first_cell: int
    rows: NDArray[np.complex64]  # [rows, bins]
    power: NDArray[np.float32]  # [cells, bins], without DC; a cell sums to the mean square input
    dc_power: float  # what was taken out
    sample_count: int  # of the stream, that the rows up to here rebuild
    is_last: bool

    @property
    def stop_cell(self) -> int:
        return self.first_cell + len(self.power)
