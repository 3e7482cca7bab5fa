"""Analogue modulations: FM, AM and single sideband."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor

from dycocl.simulation import audio
from dycocl.simulation.draw import Draw
from dycocl.simulation.waveform import Waveform, filtered, normalised, oscillate, phasor

Shares = Mapping[Callable[[Draw, Tensor], Tensor], float]  # of the rows, for each audio source

FM_SOURCES: Shares = {
    audio.speech: 0.38,
    audio.music: 0.25,
    audio.stereo_multiplex: 0.16,
    audio.tones: 0.09,
    audio.video: 0.12,
}
AM_SOURCES: Shares = {audio.speech: 0.5, audio.music: 0.42, audio.tones: 0.08}
SSB_SOURCES: Shares = {audio.speech: 0.88, audio.music: 0.12}


def fm(draw: Draw) -> Waveform:
    bandwidth = draw.sometimes(0.85, draw.uniform(0.12, 0.55), draw.log_uniform(0.05, 0.9))
    ratio = draw.log_uniform(0.25, 7)  # peak deviation over the highest audio frequency
    top = bandwidth / 2 / (1 + ratio)  # Carson's rule
    # Quiet programme leaves the upper audio band outside the measured width.
    programme = _programme(draw, (top * draw.log_uniform(1, 2.5)).clamp_max(0.4), FM_SOURCES)
    peak = draw.uniform(1.3, 3.5)
    limited = draw.sometimes(0.5, torch.tanh(programme / peak), programme / peak)
    return Waveform(oscillate(ratio * top * limited), bandwidth)


def am(draw: Draw) -> Waveform:
    top = draw.sometimes(0.85, draw.uniform(0.06, 0.42), draw.log_uniform(0.02, 0.45))
    depth = draw.sometimes(0.7, draw.uniform(0.12, 0.5), draw.log_uniform(0.008, 0.3))  # RMS
    envelope = (1 + depth * _programme(draw, top, AM_SOURCES)).clamp_min(0)
    return Waveform(normalised(envelope) + 0j, 2 * top)


def ssb(draw: Draw) -> Waveform:
    top = draw.sometimes(0.8, draw.uniform(0.12, 0.48), draw.log_uniform(0.04, 0.48))
    programme = _programme(draw, top, SSB_SOURCES)
    programme = draw.sometimes(0.3, torch.tanh(programme), programme)  # a speech processor
    upper = filtered(programme + 0j, (draw.frequency > 0) & (draw.frequency < 1.1 * top))
    # Tuned to the middle of the channel, or to the low frequencies that hold most of the power.
    upper = upper * phasor(-top * draw.uniform(0.15, 0.55) * draw.time)
    return Waveform(normalised(draw.sometimes(0.5, upper.conj(), upper)), top)


def _programme(draw: Draw, top: Tensor, shares: Shares) -> Tensor:
    """Give each source its share of the rows."""
    limits = torch.tensor(list(shares.values()), device=draw.device).cumsum(0)
    chosen = torch.bucketize(draw.uniform(0, limits[-1]).flatten(), limits)
    programme = torch.empty(draw.rows, draw.length, device=draw.device)
    for number, source in enumerate(shares):
        rows = (chosen == number).nonzero().flatten()
        if len(rows):
            programme[rows] = source(draw.with_rows(len(rows)), top[rows])
    return programme
