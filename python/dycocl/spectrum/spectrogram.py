"""The short-time Fourier transform of a stream, with a bounded memory of its past.

Row r is the transform of the Hann-weighted samples around sample r * hop. Rows overlap by half, so
they add up to the input again and any band can be rebuilt from them. Detection looks at cells,
each the mean power of a few rows. Bins run from the lowest frequency up.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft

CELL_ROWS = 4
BLOCK_CELLS = 32
BLOCK_ROWS = BLOCK_CELLS * CELL_ROWS
_HISTORY_BLOCKS = 32
NOISE_BINS = 1.5  # a Hann window's noise bandwidth
CORRELATED_BINS = 1.94  # this many neighbouring bins average like one independent value

_SIZES = (16, 4096)
_SIZE_PER_ROOT_HZ = 1.6  # 64 bins at 2 kS/s, and 2048 at 2.4 MS/s
_LEAST_FRAMES = 16  # in the whole of a short stream
_DC_SHAPE = np.array([-0.5, 1, -0.5], np.float32)  # the three bins that a constant falls in


def transform_size(sample_rate_hz: float, sample_count: float = np.inf) -> int:
    """A faster stream gets both finer times and more bins; a very short one gets fewer bins."""
    balanced = np.round(np.log2(_SIZE_PER_ROOT_HZ * sample_rate_hz**0.5))
    affordable = np.floor(np.log2(max(sample_count / _LEAST_FRAMES, 1)))
    return int(np.clip(2 ** min(balanced, affordable), *_SIZES))


@dataclass(frozen=True)
class Block:
    """The cells that detection takes in one step."""

    first_cell: int
    power: NDArray[np.float32]  # [cells, bins], without DC; a cell sums to the mean square input
    dc_power: float  # what was taken out

    @property
    def stop_cell(self) -> int:
        return self.first_cell + len(self.power)


class Spectrogram:
    def __init__(self, sample_rate_hz: float, size: int) -> None:
        self.sample_rate_hz = sample_rate_hz
        self.size = size
        self.hop = size // 2
        self.dc = self.hop + 0.5  # where 0 Hz lies, in bins
        self.bin_hz = sample_rate_hz / size
        self.cell_samples = CELL_ROWS * self.hop
        self.sample_count = 0  # samples that the rows so far rebuild
        self.row_count = 0
        self.gain = 1 / (self.hop * NOISE_BINS**0.5)  # of the window, so that powers add up
        index = np.arange(size)
        hann = np.sin(np.pi * index / size) ** 2
        # The alternating sign moves 0 Hz to the middle bin. Each weight serves both I and Q.
        self._window = np.repeat(hann * (-1.0) ** index * self.gain, 2).astype(np.float32)
        self._rows = np.empty((_HISTORY_BLOCKS * BLOCK_ROWS, size), np.complex64)

    @property
    def oldest_row(self) -> int:
        return max(self.row_count - len(self._rows), 0)

    def forgets(self, row: int, within: int) -> bool:
        """Whether a row is gone once `within` more have been added."""
        return row < self.row_count + within - len(self._rows)

    def samples_of(self, start_cell: int, stop_cell: int) -> tuple[int, int]:
        """The input samples that these cells stand for."""
        start, stop = (cell * self.cell_samples - self.hop // 2 for cell in (start_cell, stop_cell))
        return max(start, 0), self.sample_count if stop > self.sample_count - self.hop else stop

    def add(self, samples: NDArray[np.complex64], last: bool = False) -> Block:
        """Take the next samples, from one hop before the centre of the next row.

        Unless they are the `last`, they make exactly one block of rows.
        """
        whole_rows = len(samples) // self.hop - 1
        self.sample_count = (self.row_count - 1) * self.hop + len(samples)
        if last:
            samples = np.pad(samples, (0, -len(samples) % self.hop + self.hop))
        else:
            self.sample_count -= self.hop
        frames = np.lib.stride_tricks.sliding_window_view(samples.view(np.float32), 2 * self.size)
        weighted = (frames[:: 2 * self.hop] * self._window).view(np.complex64)
        rows = fft.fft(weighted, overwrite_x=True)
        first_row = self.row_count
        self.row_count += len(rows)
        self._rows[np.arange(first_row, self.row_count) % len(self._rows)] = rows
        return self._block(rows, first_row, whole_rows)

    def rows(self, start: int, stop: int, bins: slice | NDArray[np.intp]) -> NDArray[np.complex64]:
        """A copy of some bins of remembered rows, [stop - start, bins]."""
        first = start % len(self._rows)
        head = self._rows[first : first + stop - start, bins]
        return np.concatenate([head, self._rows[: stop - start - len(head), bins]])

    def _block(self, rows: NDArray[np.complex64], first_row: int, whole_rows: int) -> Block:
        centre = rows[:whole_rows, self.hop]
        dc = complex(*np.sort([centre.real, centre.imag])[:, len(centre) // 2])  # the medians
        rows[:, self.hop - 1 : self.hop + 2] -= np.complex64(dc) * _DC_SHAPE

        # A row that hangs over either end of the stream shows a click. Its cell uses others.
        cell_count = -(-(len(rows) - 1) // CELL_ROWS)
        power = np.empty((cell_count, self.size), np.float32)
        whole_cells = whole_rows // CELL_ROWS
        power[:whole_cells] = _cells(rows[: whole_cells * CELL_ROWS])
        power[whole_cells:] = _cells(rows[whole_rows - CELL_ROWS : whole_rows])
        if first_row == 0:
            power[:1] = _cells(rows[1 : 1 + CELL_ROWS])
        return Block(first_row // CELL_ROWS, power, NOISE_BINS * abs(dc) ** 2)


def _cells(rows: NDArray[np.complex64]) -> NDArray[np.float32]:
    parts = rows.view(np.float32).reshape(-1, CELL_ROWS, 2 * rows.shape[1])
    squares = np.einsum("crb,crb->cb", parts, parts)
    return (squares[:, ::2] + squares[:, 1::2]) * np.float32(1 / CELL_ROWS)


def pool_cells(grid: NDArray[np.float32], count: int) -> NDArray[np.float32]:
    """Means of `count` cells at a time. A shorter remainder is made up from the cells before."""
    whole = len(grid) // count * count
    pooled = grid[:whole].reshape(-1, count, grid.shape[1]).sum(axis=1) * np.float32(1 / count)
    if whole == len(grid):
        return pooled
    return np.concatenate([pooled, grid[-count:].mean(axis=0, keepdims=True)])


def pool_bins(grid: NDArray[np.float32], count: int) -> NDArray[np.float32]:
    """Means of `count` bins at a time."""
    return (grid.reshape(-1, count) @ np.full(count, 1 / count, np.float32)).reshape(len(grid), -1)
