"""Looking closer at a narrow signal that was found together with a hump of noise."""

import numpy as np
from scipy import fft
from scipy.ndimage import uniform_filter1d

from dycocl.spectrum import Baseband

MOST_SAMPLES = 1 << 16
LINE_SHARE = 0.08  # of the emission's width
LEAST_LINE_POWER = 0.35  # of its power
# The rest of speech comes and goes with its syllables; a receiver's noise is steady.
MOST_UNSTEADINESS = 0.35  # the rest's level: its deviation over its mean
LEVEL_CYCLES = 4  # of the line's width, over which levels are averaged
PASSBAND = 2.0  # times the line's width


def zoom_on_line(stretch: Baseband, bandwidth_hz: float) -> tuple[Baseband, float] | None:
    """The narrow band that holds much of the power, centred and filtered, and its width in Hz.

    Morse heard through a narrow receiver is such a band, on the noise that its filter passes.
    """
    active = stretch.active_samples[:MOST_SAMPLES]
    spectrum = fft.fft(active, fft.next_fast_len(len(active)))
    width_hz = LINE_SHARE * bandwidth_hz
    bins = max(1, round(width_hz / stretch.sample_rate_hz * len(spectrum)))
    density = np.abs(spectrum).astype(np.float64) ** 2
    within = uniform_filter1d(density, bins, mode="wrap") * bins
    if not within.max() > LEAST_LINE_POWER * density.sum():
        return None
    centred = np.roll(spectrum, -within.argmax())
    centred[np.abs(fft.fftfreq(len(centred), 1 / len(centred))) > PASSBAND * bins / 2] = 0
    samples = fft.ifft(centred)[: len(active)]
    span = round(stretch.sample_rate_hz / width_hz) * LEVEL_CYCLES
    whole, line = (
        uniform_filter1d(np.abs(each).astype(float) ** 2, span) for each in (active, samples)
    )
    rest = whole - line
    if rest.std() > MOST_UNSTEADINESS * rest.mean():
        return None
    zoomed = Baseband(samples, stretch.sample_rate_hz, stretch.sample_start, slice(0, len(active)))
    return zoomed, width_hz
