"""What is on the air besides the modulated classes: noise of any colour, and strange signals."""

import torch
from torch import Tensor

from dycocl.simulation.draw import Draw
from dycocl.simulation.keyed import other_fsk
from dycocl.simulation.linear import linear_modulator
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
    others = _either(draw, 0.35, _comb(draw), _bent_sweep(draw))
    return _either(draw, 0.33, _rings(draw), _either(draw, 0.55, other_fsk(draw), others))


def _either(draw: Draw, share: float, first: Waveform, second: Waveform) -> Waveform:
    is_first = draw.chance(share)
    return Waveform(*(torch.where(is_first, *pair) for pair in zip(first, second, strict=True)))


def _ring_symbols(draw: Draw, count: int) -> Tensor:
    """Star constellations: an inner ring of points, and up to three times as many outside it."""
    inner = draw.choice((3, 5, 6, 8))
    outer = inner * draw.choice((1, 2, 3))
    is_outer = draw.chance(outer / (inner + outer), count)
    points = torch.where(is_outer, outer, inner)
    radius = torch.where(is_outer, draw.uniform(1.8, 3.5), 1.0)
    return radius * phasor((draw.uniform(0, points, count).floor() + is_outer / 2) / points)


_rings = linear_modulator(_ring_symbols)


def _bent_sweep(draw: Draw) -> Waveform:
    """A radar's sweep in two straight parts: up and back down, or on upwards at another slope."""
    bandwidth = draw.uniform(0.15, 0.6)
    progress = (draw.time / (draw.length * draw.log_uniform(0.06, 1)) + draw.uniform(0, 1)).frac()
    knee = draw.uniform(0.4, 0.7)
    is_triangle = draw.chance(0.3)
    at_knee = torch.where(is_triangle, 1.0, knee * draw.uniform(0.15, 0.6))
    after = at_knee + ((~is_triangle).float() - at_knee) * (progress - knee) / (1 - knee)
    sweep = torch.where(progress < knee, at_knee * progress / knee, after)
    sweep = draw.sometimes(0.5, sweep.flip(-1), sweep)
    return Waveform(oscillate(draw.sign() * bandwidth * (sweep - 0.5)), bandwidth)


def _comb(draw: Draw) -> Waveform:
    """Steady tones at unrelated frequencies, as from switching supplies."""
    bandwidth = draw.uniform(0.12, 0.7)
    count = 6
    level = draw.amplitude_db(-10, 0, count)
    level[:, 2:] *= draw.chance(0.5, count - 2)
    frequency = bandwidth * draw.uniform(-0.5, 0.5, count)
    tones = phasor(frequency[..., None] * draw.time + draw.uniform(0, 1, count)[..., None])
    return Waveform(normalised((level[..., None] * tones).sum(1)), bandwidth)
