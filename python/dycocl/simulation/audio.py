"""Programme material for the analogue classes. Each source is real [rows, length] of unit power.

`top` [rows, 1] is the highest audio frequency in cycles per sample. For speech it stands for
3 kHz, which sets the time scale of pitch and syllables.
"""

import math

import torch
from torch import Tensor

from dycocl.simulation.draw import Draw
from dycocl.simulation.keyed import tone_steps
from dycocl.simulation.waveform import filtered, normalised, raised_cosine_response

SPEECH_TOP_HZ = 3000


def speech(draw: Draw, top: Tensor) -> Tensor:
    """A gliding glottal pulse train, or breath, through three formants, in syllables."""
    hertz = top / SPEECH_TOP_HZ
    pitch = draw.log_uniform(80, 280) * hertz * (1 + draw.uniform(0, 0.08) * draw.wander(5))
    half_angle = math.pi * ((pitch.cumsum(-1) + draw.uniform(0, 1)).frac() - 0.5) + 1e-6
    harmonics = (top / pitch[:, :1]).floor()
    pulses = torch.sin((2 * harmonics + 1) * half_angle) / half_angle.sin() - 1
    breath = draw.sometimes(0.25, draw.log_uniform(1, 10), draw.log_uniform(0.03, 1))
    source = normalised(pulses) + breath * draw.normal(draw.length)

    frequency = draw.frequency / hertz
    response = _audio_band(draw, top) * (1 + (frequency / 800).square()) ** draw.uniform(-0.3, 0.9)
    for low_hz, high_hz in ((300, 850), (850, 2200), (2000, 3100)):
        ratio = frequency / draw.uniform(low_hz, high_hz)
        response = response / torch.complex(1 - ratio.square(), ratio / draw.uniform(2, 9))
    syllables = _slow_noise(draw, draw.log_uniform(3, 25) * hertz)
    loudness = (syllables + draw.uniform(0.2, 2)).clamp_min(0.02) ** draw.uniform(0.5, 2)
    return normalised(filtered(source, response) * loudness)


def music(draw: Draw, top: Tensor) -> Tensor:
    """Noise that falls with frequency, under a few held notes."""
    corner = top * draw.log_uniform(0.03, 1)
    tilt = (1 + (draw.frequency / corner).square()) ** -draw.uniform(0, 1)
    notes = 1 + draw.chance(0.04, draw.length) * draw.sometimes(0.6, draw.log_uniform(2, 30))
    return normalised(filtered(draw.normal(draw.length), tilt * notes * _audio_band(draw, top)))


def tones(draw: Draw, top: Tensor) -> Tensor:
    """One or two test tones, or audio FSK as packet radio sends it."""
    pitch = top * draw.uniform(0.25, 1)
    keyed = tone_steps(draw, 2, (1.8 / pitch).clamp_max(draw.length))
    first = (pitch * (0.77 + 0.46 * draw.sometimes(0.4, keyed))).cumsum(-1)
    second = pitch * draw.uniform(0.3, 1) * draw.time + draw.uniform(0, 1)
    mix = torch.sin(math.tau * first) + draw.chance(0.4) * torch.sin(math.tau * second)
    return normalised(mix)


def stereo_multiplex(draw: Draw, top: Tensor) -> Tensor:
    """Broadcast FM's baseband, in which `top` is 53 kHz: audio, pilot and difference channel."""
    audio_top = top * 15 / 53
    pilot = math.tau * (top * 19 / 53 * draw.time + draw.uniform(0, 1))
    difference = draw.uniform(0, 0.7) * music(draw, audio_top) * torch.sin(2 * pilot)
    programme = draw.log_uniform(0.05, 0.5) * (music(draw, audio_top) + difference)
    return normalised(programme + 0.09 * pilot.sin())


def video(draw: Draw, top: Tensor) -> Tensor:
    """Lines of a still picture between sync pulses, with a colour subcarrier."""
    line = (draw.time * top / draw.log_uniform(60, 400) + draw.uniform(0, 1)).frac()
    picture = draw.wander(14).gather(-1, (line * draw.length).long().clamp_max(draw.length - 1))
    brightness = (draw.uniform(0.1, 0.6) + draw.uniform(0.03, 0.3) * picture).clamp(0, 0.7)
    colour = draw.uniform(0, 0.15) * torch.sin(math.tau * top * draw.uniform(0.6, 1) * draw.time)
    level = torch.where(line < 0.075, -0.3, torch.where(line < 0.17, 0.0, brightness + colour))
    return draw.sign() * normalised(level - level.mean(-1, keepdim=True))


def _audio_band(draw: Draw, top: Tensor) -> Tensor:
    roll_off = draw.uniform(0.05, 0.4)
    bass = raised_cosine_response(draw.frequency, top * draw.uniform(0.02, 0.2), roll_off + 0.5)
    return raised_cosine_response(draw.frequency, 2 * top, roll_off) - bass


def _slow_noise(draw: Draw, bandwidth: Tensor) -> Tensor:
    """Gaussian noise of about unit power that changes `bandwidth` times a sample."""
    knots = draw.normal(int(2 * draw.length * bandwidth.max().item()) + 3)
    position = 2 * draw.time * bandwidth + draw.uniform(0, 1)
    index = position.long()
    blend = torch.sin(math.pi / 2 * position.frac()).square()
    return knots.gather(-1, index).lerp(knots.gather(-1, index + 1), blend)
