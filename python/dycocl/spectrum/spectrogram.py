"""A bounded memory of a stream's transformed rows."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from dycocl.spectrum.transform import BLOCK_ROWS, CELL_ROWS, Block

_HISTORY_BLOCKS = 32
_HISTORY_ROWS = _HISTORY_BLOCKS * BLOCK_ROWS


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
        # With one to spare, since the last block of a stream may be short.
        self._blocks: deque[Block] = deque(maxlen=_HISTORY_BLOCKS + 1)

    @property
    def oldest_row(self) -> int:
        return max(self.row_count - _HISTORY_ROWS, 0)

    def forgets(self, row: int, within: int) -> bool:
        """Whether a row is gone once `within` more have been added."""
        return row < self.row_count + within - _HISTORY_ROWS

    def samples_of(self, start_cell: int, stop_cell: int) -> tuple[int, int]:
        """The input samples that these cells stand for."""
        start, stop = (cell * self.cell_samples - self.hop // 2 for cell in (start_cell, stop_cell))
        return max(start, 0), self.sample_count if stop > self.sample_count - self.hop else stop

    def add(self, block: Block) -> None:
        self._blocks.append(block)
        self.sample_count = block.sample_count
        self.row_count += len(block.rows)

    def rows(self, start: int, stop: int, bins: slice | NDArray[np.intp]) -> NDArray[np.complex64]:
        """A copy of some bins of remembered rows, [stop - start, bins]."""
        parts = []
        for block in reversed(self._blocks):
            first = block.first_cell * CELL_ROWS
            if first < stop:
                rows = block.rows[max(start - first, 0) : stop - first]
                # `take` goes row by row, and so misses the cache far less often than indexing.
                parts.append(rows[:, bins] if isinstance(bins, slice) else rows.take(bins, axis=1))
            if first <= start:
                break
        return np.concatenate(parts[::-1])
