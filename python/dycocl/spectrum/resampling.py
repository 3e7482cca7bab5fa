"""Changing the sample rate of a whole array."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

_GUARD = 32  # zeros, at the lower of the two rates, that keep one end from ringing into the other
_TOLERANCE = 0.01


def resample(samples: NDArray[np.complex64], ratio: float) -> NDArray[np.complex64]:
    """[n] -> about [n * ratio], where `ratio` is the output rate over the input rate.

    The ratio is met within 1%, which lets both transforms have fast lengths. Amplitude is kept,
    the first samples coincide, and whatever lies outside the new band is removed.
    """
    if not 0 < ratio < np.inf:
        raise ValueError(f"the ratio must be positive, not {ratio}")
    size, new_size = _fast_sizes(len(samples) + int(_GUARD / min(ratio, 1)), ratio)
    spectrum = fft.fft(samples.astype(np.complex64, copy=False), size, norm="forward")
    kept = np.zeros(new_size, np.complex64)
    half = min(size, new_size) // 2
    kept[:half], kept[-half:] = spectrum[:half], spectrum[-half:]
    return fft.ifft(kept, norm="forward", overwrite_x=True)[: round(len(samples) * new_size / size)]


def _fast_sizes(least: int, ratio: float) -> tuple[int, int]:
    size = fft.next_fast_len(least)
    while abs((new_size := fft.next_fast_len(round(size * ratio))) / size / ratio - 1) > _TOLERANCE:
        size = fft.next_fast_len(size + 1)
    return size, new_size
