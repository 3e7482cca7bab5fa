"""The streaming detector: samples in, emissions out."""

import logging
from collections import deque
from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from dycocl.errors import CaptureError
from dycocl.spectrum.emission import Emission
from dycocl.spectrum.survey import Survey
from dycocl.spectrum.tracking import MOST_TRACKS
from dycocl.spectrum.transform import (
    BLOCK_CELLS,
    BLOCK_ROWS,
    CELL_ROWS,
    Block,
    transform_size,
)

# Beyond these, times and frequencies could overflow.
LEAST_RATE_HZ = 1.0
GREATEST_HZ = 1e15
_LOOKAHEAD_ROWS = 4 * CELL_ROWS  # held back, so that the last block is never too short to judge
_BLOCKS_AHEAD = 8  # that may be transformed while an earlier one is surveyed

MakeBlock = Callable[[], Block]

log_warning = logging.getLogger("dycocl").warning  # to standard error, unless logging is set up


class Detector:
    """Finds every emission in a stream of complex samples.

    The results depend neither on how the stream is cut into pieces nor on its gain. Each emission
    is returned once as "end". With `live`, one that lasts also comes as "start" and "update".
    `warn` is given a line, once in a stream, if there are too many at a time to follow. `start` may
    hand the making of a block to another thread, and return what waits for it.
    """

    def __init__(
        self,
        sample_rate_hz: float,
        live: bool = False,
        warn: Callable[[str], None] = log_warning,
        start: Callable[[MakeBlock], MakeBlock] = lambda make: make,
    ) -> None:
        if not LEAST_RATE_HZ <= sample_rate_hz <= GREATEST_HZ:
            raise CaptureError(
                f"the sample rate must be from {LEAST_RATE_HZ:g} to {GREATEST_HZ:g} Hz,"
                f" not {sample_rate_hz:g}"
            )
        self.sample_rate_hz = sample_rate_hz
        self.live = live
        self._warn = warn
        self._start_making = start
        self._hop = transform_size(sample_rate_hz) // 2
        self.reset()

    def reset(self) -> None:
        """Forget the stream. Samples and ids count from 0 again."""
        self._survey: Survey | None = None
        self._pending = np.zeros((1 + BLOCK_ROWS + _LOOKAHEAD_ROWS) * self._hop, np.complex64)
        self._filled = self._hop  # the first row begins one hop before the stream
        self._blocks: deque[MakeBlock] = deque()  # started, and not yet surveyed
        self._next_cell = 0

    def process(self, samples: NDArray[np.complex64], wait: bool = True) -> list[Emission]:
        """Take the next [n] samples. NaN and Inf count as zeros.

        Without `wait`, the emissions of the last few blocks are left for a later call.
        """
        emissions = []
        block = BLOCK_ROWS * self._hop
        while len(samples):
            count = min(len(samples), len(self._pending) - self._filled)
            self._pending[self._filled : self._filled + count] = samples[:count]
            self._filled += count
            samples = samples[count:]
            if self._filled == len(self._pending):
                full, self._pending = self._pending, np.empty_like(self._pending)
                self._filled -= block
                self._pending[: self._filled] = full[block:]
                self._start(full[: block + self._hop], 2 * self._hop)
                emissions += self._survey_blocks(leaving=_BLOCKS_AHEAD)
        return emissions + self._survey_blocks() if wait else emissions

    def flush(self) -> list[Emission]:
        """End the stream and every emission that is still open, then reset."""
        count = self._next_cell * CELL_ROWS * self._hop + self._filled - self._hop
        size = transform_size(self.sample_rate_hz, count)
        if count >= size * CELL_ROWS:
            self._start(self._pending[self._hop - size // 2 : self._filled], size, is_last=True)
        emissions = self._survey_blocks()
        self.reset()
        return emissions

    def _start(self, samples: NDArray[np.complex64], size: int, is_last: bool = False) -> None:
        from dycocl.spectrum.transformer import transformer_for  # GRC must not load torch

        make = partial(transformer_for(size).block, samples, self._next_cell, is_last)
        self._blocks.append(self._start_making(make))
        self._next_cell += BLOCK_CELLS

    def _survey_blocks(self, leaving: int = 0) -> list[Emission]:
        emissions = []
        while len(self._blocks) > leaving:
            block = self._blocks.popleft()()
            self._survey = self._survey or Survey(
                self.sample_rate_hz, block.rows.shape[1], self.live
            )
            had_room = not self._survey.overlooked
            emissions += self._survey.step(block)
            if had_room and self._survey.overlooked:
                self._warn(
                    f"over {MOST_TRACKS} emissions at once: the rest are left out;"
                    " try a narrower band"
                )
        return emissions
