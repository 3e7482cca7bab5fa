"""The symbol rate, from the lines that keying puts into a signal's cycle spectra."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft
from scipy.ndimage import uniform_filter1d

_MOST_SAMPLES = 2**15


def symbol_rate(samples: NDArray[np.complex64], bandwidth: float) -> float | None:
    """In cycles a sample, like `bandwidth`."""
    x = samples[:_MOST_SAMPLES]
    if len(x) < 128 or not x.any():
        return None
    x = x / np.abs(x).max()
    size = fft.next_fast_len(len(x))
    lag = max(round(0.5 / bandwidth), 1)
    best, rate = 25.0, None
    for feature in (np.abs(x) ** 2, x[lag:] * x[:-lag].conj()):
        power = np.abs(fft.fft(feature - feature.mean(), size)) ** 2
        power = power[1 : size // 2] + power[: -(size // 2) : -1]
        score = 2 * power / (uniform_filter1d(np.sqrt(power), 65) ** 2 + 1e-20)
        score[: int(0.1 * bandwidth * size)] = 0
        if score.max() > best:
            best, rate = score.max(), (int(score.argmax()) + 1) / size
    return rate
