"""Making blocks out of samples. PyTorch transforms twice as fast as SciPy."""

from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from dycocl.forking import leave_threads_at_fork
from dycocl.spectrum.arrays import finite
from dycocl.spectrum.transform import BLOCK_ROWS, CELL_ROWS, NOISE_BINS, Block, window_gain
from dycocl.tracing import traced

# The three bins that a constant falls in.
_DC_SHAPE = torch.tensor([-0.5, 1, -0.5], dtype=torch.float32, device="cpu")


class Transformer:
    """For rows of `size` bins. Any number of threads may use it at once."""

    def __init__(self, size: int) -> None:
        self._size, self._hop = size, size // 2
        index = np.arange(size)
        hann = np.sin(np.pi * index / size) ** 2
        # The alternating sign moves 0 Hz to the middle bin. Each weight serves both I and Q.
        weights = np.repeat(hann * (-1.0) ** index * window_gain(size), 2)
        self._window = torch.from_numpy(weights.astype(np.float32))
        self._transform_inner_block = traced(
            lambda parts: self._transform(parts, BLOCK_ROWS, is_first=False, is_last=False),
            self._window.new_zeros((BLOCK_ROWS + 1) * size),
        )

    def block(self, samples: NDArray[np.complex64], first_cell: int, is_last: bool) -> Block:
        """From one hop before the centre of its first row. NaN and Inf count as zeros."""
        hop = self._hop
        whole_rows = len(samples) // hop - 1
        sample_count = (first_cell * CELL_ROWS - 1) * hop + len(samples) - (0 if is_last else hop)
        if is_last:
            samples = np.pad(samples, (0, -len(samples) % hop + hop))
        parts = torch.from_numpy(finite(samples).view(np.float32))
        if first_cell and not is_last:
            rows, power, dc = self._transform_inner_block(parts)
        else:
            rows, power, dc = self._transform(parts, whole_rows, first_cell == 0, is_last)
        dc_power = NOISE_BINS * abs(dc.item()) ** 2
        return Block(first_cell, rows.numpy(), power.numpy(), dc_power, sample_count, is_last)

    def _transform(
        self, parts: Tensor, whole_rows: int, is_first: bool, is_last: bool
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Interleaved I and Q [2n] to rows, the power of their cells, and the DC left out of it."""
        frames = parts.unfold(0, 2 * self._size, self._size) * self._window
        rows = torch.fft.fft(torch.view_as_complex(frames.view(-1, self._size, 2)))

        centre = torch.view_as_real(rows[:whole_rows, self._hop])
        dc = torch.view_as_complex(centre.kthvalue(whole_rows // 2 + 1, dim=0).values)  # medians
        near_dc = rows[:, self._hop - 1 : self._hop + 2]
        with_dc = near_dc.clone()
        near_dc -= dc * _DC_SHAPE
        power = self._cells(rows[: whole_rows - whole_rows % CELL_ROWS])
        # A row that hangs over either end of the stream shows a click. Its cell uses others.
        if is_last:
            ending = self._cells(rows[whole_rows - CELL_ROWS : whole_rows])
            missing = -(-(len(rows) - 1) // CELL_ROWS) - len(power)
            power = torch.cat((power, ending.expand(missing, -1)))
        if is_first:
            power[:1] = self._cells(rows[1 : 1 + CELL_ROWS])
        near_dc.copy_(with_dc)
        return rows, power, dc

    def _cells(self, rows: Tensor) -> Tensor:
        first, *others = torch.view_as_real(rows).view(-1, CELL_ROWS, 2 * self._size).unbind(1)
        squares = first * first
        for parts in others:
            squares.addcmul_(parts, parts)
        return (squares[:, ::2] + squares[:, 1::2]).div_(CELL_ROWS)


transformer_for = cache(Transformer)
leave_threads_at_fork()
