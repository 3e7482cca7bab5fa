"""The short-time Fourier transform of one block of a stream.

Row r is the transform of the Hann-weighted samples around sample r * hop. Rows overlap by half, so
they add up to the input again and any band can be rebuilt from them. Detection looks at cells,
each the mean power of a few rows. Bins run from the lowest frequency up.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft

CELL_ROWS = 4
BLOCK_CELLS = 32
BLOCK_ROWS = BLOCK_CELLS * CELL_ROWS
NOISE_BINS = 1.5  # a Hann window's noise bandwidth
CORRELATED_BINS = 1.94  # this many neighbouring bins average like one independent value

_SIZES = (16, 4096)
_SIZE_PER_ROOT_HZ = 1.6  # 64 bins at 2 kS/s, and 2048 at 2.4 MS/s
_LEAST_FRAMES = 16  # in the whole of a short stream
_DC_SHAPE = np.array([-0.5, 1, -0.5], np.float32)  # the three bins that a constant falls in
_GREATEST_SAMPLE = 1e15  # the square of anything much greater overflows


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


class Transformer:
    """Makes blocks with SciPy, on the caller's thread. A subclass may do either otherwise."""

    def start(self, make: Callable[[], Block]) -> Callable[[], Block]:
        """Returns what gives the block, once it is needed. No block depends on another."""
        return make

    def spectra(
        self, frames: NDArray[np.float32], window: NDArray[np.float32]
    ) -> NDArray[np.complex64]:
        """Interleaved I and Q [rows, 2 * bins], weighted and transformed: [rows, bins]."""
        return fft.fft((frames * window).view(np.complex64), overwrite_x=True)

    def block(
        self, samples: NDArray[np.complex64], size: int, first_cell: int, is_last: bool
    ) -> Block:
        """From one hop before the centre of its first row. NaN and Inf count as zeros."""
        hop = size // 2
        whole_rows = len(samples) // hop - 1
        sample_count = (first_cell * CELL_ROWS - 1) * hop + len(samples) - (0 if is_last else hop)
        if is_last:
            samples = np.pad(samples, (0, -len(samples) % hop + hop))
        parts = _finite(samples).view(np.float32)
        frames = np.lib.stride_tricks.sliding_window_view(parts, 2 * size, writeable=True)[::size]
        rows = self.spectra(frames, _window(size))

        centre = rows[:whole_rows, hop]
        dc = complex(*np.sort([centre.real, centre.imag])[:, len(centre) // 2])  # the medians
        near_dc = slice(hop - 1, hop + 2)
        with_dc = rows[:, near_dc].copy()
        rows[:, near_dc] -= np.complex64(dc) * _DC_SHAPE
        power = _cells(rows[:whole_rows])
        # A row that hangs over either end of the stream shows a click. Its cell uses others.
        if is_last:
            ending = _cells(rows[whole_rows - CELL_ROWS : whole_rows])
            missing = -(-(len(rows) - 1) // CELL_ROWS) - len(power)
            power = np.concatenate([power, ending.repeat(missing, axis=0)])
        if first_cell == 0:
            power[:1] = _cells(rows[1 : 1 + CELL_ROWS])
        rows[:, near_dc] = with_dc
        return Block(first_cell, rows, power, NOISE_BINS * abs(dc) ** 2, sample_count, is_last)


@cache
def _window(size: int) -> NDArray[np.float32]:
    """[2 * size]: each weight serves both I and Q."""
    index = np.arange(size)
    hann = np.sin(np.pi * index / size) ** 2
    # The alternating sign moves 0 Hz to the middle bin.
    return np.repeat(hann * (-1.0) ** index * window_gain(size), 2).astype(np.float32)


def _finite(samples: NDArray[np.complex64]) -> NDArray[np.complex64]:
    parts = samples.view(np.float32)
    if np.einsum("i,i", parts, parts) < _GREATEST_SAMPLE**2:
        return samples
    good = (np.abs(samples.real) < _GREATEST_SAMPLE) & (np.abs(samples.imag) < _GREATEST_SAMPLE)
    return np.where(good, samples, np.complex64(0))


def _cells(rows: NDArray[np.complex64]) -> NDArray[np.float32]:
    """Of as many rows as make whole cells."""
    count = len(rows) // CELL_ROWS
    parts = rows[: count * CELL_ROWS].view(np.float32).reshape(count, CELL_ROWS, -1)
    squares = np.einsum("crb,crb->cb", parts, parts)
    return (squares[:, ::2] + squares[:, 1::2]) * np.float32(1 / CELL_ROWS)
