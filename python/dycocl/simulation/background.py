"""What is on the air besides the modulated classes: noise of any colour, and strange signals."""

import torch

from dycocl.simulation.draw import Draw
from dycocl.simulation.keyed import other_fsk
from dycocl.simulation.waveform import (
    Waveform,
    filtered,
    normalised,
    oscillate,
    phasor,
    raised_cosine_response,
)


def noise(draw: Draw) -> Waveform:
    """Mostly nothing, so that the channel's noise stands alone; else a hump of noise, or clicks."""
    bandwidth = draw.sometimes(0.7, draw.uniform(0.12, 0.9), draw.log_uniform(0.03, 0.9))
    white = draw.noise()
    shape = raised_cosine_response(draw.frequency, bandwidth, draw.log_uniform(0.02, 1))
    hump = normalised(filtered(white, shape))
    clicks = white * draw.chance(draw.log_uniform(0.001, 0.02), draw.length)
    return Waveform(draw.sometimes(0.35, hump, draw.sometimes(0.1, clicks)), bandwidth)


def outlier(draw: Draw) -> Waveform:
    """Signals of no shipped class, from which the network learns to answer `unknown`."""
    return _either(draw, 0.65, other_fsk(draw), _either(draw, 0.6, _comb(draw), _fmcw(draw)))


def _either(draw: Draw, share: float, first: Waveform, second: Waveform) -> Waveform:
    is_first = draw.chance(share)
    return Waveform(*(torch.where(is_first, *pair) for pair in zip(first, second, strict=True)))


def _fmcw(draw: Draw) -> Waveform:
    """A radar's sweep up and back down."""
    bandwidth = draw.uniform(0.15, 0.6)
    phase = draw.time / (draw.length * draw.log_uniform(0.15, 1)) + draw.uniform(0, 1)
    return Waveform(oscillate(bandwidth * ((2 * phase.frac() - 1).abs() - 0.5)), bandwidth)


def _comb(draw: Draw) -> Waveform:
    """Steady tones at unrelated frequencies, as from switching supplies."""
    bandwidth = draw.uniform(0.12, 0.7)
    count = 6
    level = draw.amplitude_db(-10, 0, count)
    level[:, 2:] *= draw.chance(0.5, count - 2)
    frequency = bandwidth * draw.uniform(-0.5, 0.5, count)
    tones = phasor(frequency[..., None] * draw.time + draw.uniform(0, 1, count)[..., None])
    return Waveform(normalised((level[..., None] * tones).sum(1)), bandwidth)
