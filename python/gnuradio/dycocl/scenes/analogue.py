"""Modulators that carry sound, or nothing."""

import numpy as np
from gnuradio import analog, blocks, filter
from gnuradio.dycocl.scenes.audio import MUSIC_RATE_HZ, SPEECH_RATE_HZ, music, speech
from gnuradio.dycocl.scenes.waveform import Waveform, float_source, run
from numpy.random import Generator
from scipy.signal import resample_poly

LEAST_AUDIO_SAMPLES = 4000  # half a second of speech, or an eighth of a second of music
CARRIER_WIDTH = 0.5  # cycles a sample that count as a carrier's own, in its waveform

_LEAST_CARRIER_SAMPLES = 200
_HILBERT_TAPS = 129


def carrier(count: int, rng: Generator) -> Waveform:
    """A tone that drifts by up to a hundredth of the width that it is given."""
    drift = rng.uniform(-0.01, 0.01) * CARRIER_WIDTH
    frequency = np.linspace(-drift / 2, drift / 2, max(count, _LEAST_CARRIER_SAMPLES))
    return Waveform(run(float_source(frequency), blocks.vco_c(1, 2 * np.pi, 1)))


def fm(count: int, rng: Generator) -> Waveform:
    """Narrow-band speech, or one time in three broadcast music."""
    if rng.random() < 2 / 3:
        sound, oversampling = speech, 4
        rate_hz = SPEECH_RATE_HZ * oversampling
        modulator = analog.nbfm_tx(rate_hz, rate_hz, max_dev=rng.uniform(2500, 5000))
    else:
        sound, oversampling = music, 12
        rate_hz = MUSIC_RATE_HZ * oversampling
        # Pre-emphasis about trebles the peaks, to near the 75 kHz of a broadcast.
        modulator = analog.wfm_tx(rate_hz, rate_hz, max_dev=rng.uniform(20e3, 35e3))
    audio = sound(max(count // oversampling + 1, LEAST_AUDIO_SAMPLES), rng)
    return Waveform(run(float_source(resample_poly(audio, oversampling, 1)), modulator))


def am(count: int, rng: Generator) -> Waveform:
    """Speech or music on a full carrier, 60% to 100% deep."""
    sound, depth = (speech, music)[rng.integers(2)], rng.uniform(0.6, 1)
    audio = sound(max(count, LEAST_AUDIO_SAMPLES), rng)
    envelope = blocks.multiply_const_ff(depth), blocks.add_const_ff(1)
    return Waveform(run(float_source(audio), *envelope, blocks.float_to_complex()))


def ssb(count: int, rng: Generator) -> Waveform:
    """Speech on the upper or the lower sideband, with no carrier."""
    mirror = [blocks.conjugate_cc()] if rng.integers(2) else []
    delay = _HILBERT_TAPS // 2
    audio = speech(max(count, LEAST_AUDIO_SAMPLES) + delay, rng)
    return Waveform(run(float_source(audio), filter.hilbert_fc(_HILBERT_TAPS), *mirror)[delay:])
