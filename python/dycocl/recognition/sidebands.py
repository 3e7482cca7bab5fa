"""Telling AM from a carrier in narrowly filtered noise, which look alike within one frame."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from dycocl.spectrum import Baseband
from dycocl.spectrum.arrays import tone

MOST_SAMPLES = 1 << 17
REFERENCE_CYCLES = 40  # of the bandwidth, over which the carrier's own phase and level are followed
LEAST_EXCESS = 0.15
CHANCE_EXCESS = 6.0  # over the root of the cycles seen: about three deviations of noise's ratio


def has_am_sidebands(stretch: Baseband, bandwidth_hz: float) -> bool:
    """Noise moves a carrier's phase as much as its amplitude; AM moves the amplitude alone."""
    active = stretch.active_samples[:MOST_SAMPLES]
    samples = active[len(active) // 10 : len(active) - len(active) // 10]  # without its edges
    step = np.angle((samples[1:] * samples[:-1].conj()).sum(dtype=np.complex128))
    samples = samples * tone(-step / (2 * np.pi), len(samples))
    cycles_per_sample = bandwidth_hz / stretch.sample_rate_hz
    carrier = uniform_filter1d(samples, round(REFERENCE_CYCLES / cycles_per_sample))
    rest = (samples - carrier) * (carrier.conj() / (np.abs(carrier) + np.finfo(np.float32).tiny))
    excess = max(LEAST_EXCESS, CHANCE_EXCESS / np.sqrt(len(samples) * cycles_per_sample))
    return bool(rest.real.var(dtype=float) > (1 + excess) * rest.imag.var(dtype=float))
