"""The streaming detector: samples in, emissions out."""

import logging
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from dycocl.errors import CaptureError
from dycocl.spectrum.emission import Emission
from dycocl.spectrum.spectrogram import BLOCK_ROWS, CELL_ROWS, transform_size
from dycocl.spectrum.survey import Survey
from dycocl.spectrum.tracking import MOST_TRACKS

# Beyond these, times and frequencies could overflow.
LEAST_RATE_HZ = 1.0
GREATEST_HZ = 1e15
_LOOKAHEAD_ROWS = 4 * CELL_ROWS  # held back, so that the last block is never too short to judge
_GREATEST_SAMPLE = 1e15  # the square of anything much greater overflows

log_warning = logging.getLogger("dycocl").warning  # to standard error, unless logging is set up


class Detector:
    """Finds every emission in a stream of complex samples.

    The results depend neither on how the stream is cut into pieces nor on its gain. Each emission
    is returned once as "end". With `live`, one that lasts also comes as "start" and "update".
    `warn` is given a line, once in a stream, if there are too many at a time to follow.
    """

    def __init__(
        self, sample_rate_hz: float, live: bool = False, warn: Callable[[str], None] = log_warning
    ) -> None:
        if not LEAST_RATE_HZ <= sample_rate_hz <= GREATEST_HZ:
            raise CaptureError(
                f"the sample rate must be from {LEAST_RATE_HZ:g} to {GREATEST_HZ:g} Hz,"
                f" not {sample_rate_hz:g}"
            )
        self.sample_rate_hz = sample_rate_hz
        self.live = live
        self._warn = warn
        self._hop = transform_size(sample_rate_hz) // 2
        self.reset()

    def reset(self) -> None:
        """Forget the stream. Samples and ids count from 0 again."""
        self._survey: Survey | None = None
        self._pending = np.zeros((1 + BLOCK_ROWS + _LOOKAHEAD_ROWS) * self._hop, np.complex64)
        self._filled = self._hop  # the first row begins one hop before the stream

    def process(self, samples: NDArray[np.complex64]) -> list[Emission]:
        """Take the next [n] samples. NaN and Inf count as zeros."""
        emissions = []
        block = BLOCK_ROWS * self._hop
        while len(samples):
            count = min(len(samples), len(self._pending) - self._filled)
            self._pending[self._filled : self._filled + count] = samples[:count]
            self._filled += count
            samples = samples[count:]
            if self._filled == len(self._pending):
                self._survey = self._survey or Survey(self.sample_rate_hz, 2 * self._hop, self.live)
                emissions += self._step(self._survey, _finite(self._pending[: block + self._hop]))
                self._filled -= block
                self._pending[: self._filled] = self._pending[block:]
        return emissions

    def flush(self) -> list[Emission]:
        """End the stream and every emission that is still open, then reset."""
        samples, survey = _finite(self._pending[: self._filled]), self._survey
        self.reset()
        if survey is None:
            count = len(samples) - self._hop
            size = transform_size(self.sample_rate_hz, count)
            if count < size * CELL_ROWS:
                return []
            samples = samples[self._hop - size // 2 :]
            survey = Survey(self.sample_rate_hz, size, self.live)
        return self._step(survey, samples, last=True)

    def _step(
        self, survey: Survey, samples: NDArray[np.complex64], last: bool = False
    ) -> list[Emission]:
        had_room = not survey.overlooked
        emissions = survey.step(samples, last)
        if had_room and survey.overlooked:
            self._warn(
                f"over {MOST_TRACKS} emissions at once: the rest are left out; try a narrower band"
            )
        return emissions


def _finite(samples: NDArray[np.complex64]) -> NDArray[np.complex64]:
    parts = samples.view(np.float32)
    if parts.min() > -_GREATEST_SAMPLE and parts.max() < _GREATEST_SAMPLE:
        return samples
    good = (np.abs(samples.real) < _GREATEST_SAMPLE) & (np.abs(samples.imag) < _GREATEST_SAMPLE)
    return np.where(good, samples, np.complex64(0))
