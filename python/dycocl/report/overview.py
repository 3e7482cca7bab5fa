"""The spectrogram of a whole recording, in memory that does not depend on its length."""

import io

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image
from scipy import fft

from dycocl.report.palette import RAMP

BINS = 512
HOP = BINS // 2
SHADES = 32  # more would only spend bytes on the noise's grain
CONTRAST_DB = (25.0, 70.0)  # the least and the most between the floor and white
_WINDOW = np.hanning(BINS).astype(np.float32)


class Overview:
    """Whenever it runs out of columns, it merges them in pairs.

    A column is the root mean square of its frames' power, in which a short burst fades only half
    as many decibels as in the mean.
    """

    def __init__(self, most_columns: int) -> None:
        self._sums = np.zeros((most_columns // 2 * 2, BINS))  # of squared power
        self._frames_per_column = 1
        self._frame_count = 0
        self._pending = np.zeros(HOP // 2, np.complex64)  # centres each frame on its own hop

    @property
    def sample_span(self) -> int:
        """The samples that the picture's width stands for; within a column of those fed."""
        return len(self._frames_in_columns()) * self._frames_per_column * HOP

    def feed(self, samples: NDArray[np.complex64]) -> None:
        """The next samples [n]. A frame that holds NaN or Inf counts as silence."""
        stream = np.concatenate((self._pending, samples))
        count = max(0, len(stream) // HOP - 1)
        self._pending = stream[count * HOP :].copy()
        if count == 0:
            return
        with np.errstate(all="ignore"):
            spectra = fft.fft(sliding_window_view(stream, BINS)[::HOP] * _WINDOW, overwrite_x=True)
            squared_power = np.square(np.square(np.abs(spectra), dtype=np.float64))
        squared_power[~np.isfinite(squared_power.sum(1))] = 0
        first, self._frame_count = self._frame_count, self._frame_count + count
        while self._frame_count > len(self._sums) * self._frames_per_column:
            merged = self._sums[::2] + self._sums[1::2]
            self._sums[: len(merged)], self._sums[len(merged) :] = merged, 0
            self._frames_per_column *= 2
        owners = np.arange(first, self._frame_count) // self._frames_per_column
        columns, starts = np.unique(owners, return_index=True)
        self._sums[columns] += np.add.reduceat(squared_power, starts)

    def png(self) -> bytes:
        """Time runs to the right, and frequency upwards over the whole sample rate."""
        frames = self._frames_in_columns()
        means = fft.fftshift(self._sums[: len(frames)] / frames[:, None], axes=1).T[::-1]
        level_db = 5 * np.log10(means + np.finfo(float).tiny)
        heard_db = level_db[means > 0] if means.any() else [0.0]
        floor_db, peak_db = np.quantile(heard_db, (0.35, 0.9995))
        brightness = (level_db - floor_db) / np.clip(peak_db - floor_db, *CONTRAST_DB)
        image = Image.fromarray((brightness.clip(0, 1) * (SHADES - 1)).round().astype(np.uint8))
        shades = np.linspace(0, len(RAMP) - 1, SHADES)
        channels = [np.interp(shades, range(len(RAMP)), stops) for stops in np.transpose(RAMP)]
        image.putpalette(np.transpose(channels).astype(np.uint8).tobytes())
        image.save(encoded := io.BytesIO(), "PNG")
        return encoded.getvalue()

    def _frames_in_columns(self) -> NDArray[np.int64]:
        """[columns], of which there is one even before the first frame."""
        count = max(1, self._frame_count)
        return np.diff([*range(0, count, self._frames_per_column), count])
