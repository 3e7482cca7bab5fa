"""The amplitude, phase and frequency streams of Liang et al. (2021)."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from dycocl.experiments.baselines.layers import (
    Apply,
    Baseline,
    Chain,
    Recurrence,
    as_steps,
    convolution,
    dense,
    last_step,
    scaled,
    with_linear_head,
)


class _Streams(nn.Module):
    """Frames [B, L] to the frequency stream's steps and then the other two's, [B, 2(L + 6), C]."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.amplitude = _stream(channels, pools=4)
        self.phase = _stream(channels, pools=4)
        self.join = _widening(2 * channels, channels)
        self.frequency = _stream(channels, pools=2)

    def forward(self, frames: Tensor) -> Tensor:
        series = frames[:, None, None]
        turns = functional.pad((series[..., 1:] * series[..., :-1].conj()).angle(), (1, 0))
        polar = (self.amplitude(series.abs()), self.phase(series.angle() / math.pi))
        streams = (self.frequency(turns / math.pi), self.join(torch.cat(polar, dim=1)))
        return torch.cat([as_steps(stream) for stream in streams], dim=1)


def _widening(inputs: int, channels: int) -> nn.Sequential:
    """Adds two steps."""
    return nn.Sequential(convolution(inputs, channels, (1, 3), (0, 2)), nn.ReLU(inplace=True))


def _stream(channels: int, pools: int) -> nn.Sequential:
    layers = nn.Sequential()
    for number, inputs in enumerate((1, channels, channels, channels)):
        layers.append(_widening(inputs, channels))
        if number < pools:
            layers.append(nn.MaxPool2d((1, 2), stride=1))  # an adaptive pool to one step fewer
    return layers


def three_stream(frame_length: int, class_count: int, width: float) -> Baseline:
    channels = scaled(64, width)
    recurrence = Recurrence(channels, channels, layers=2, memory=2 * frame_length, bias=False)
    # It has no biases, but its inputs are positive, so a shift of a gate's weights acts as one.
    recurrence.lstm.get_parameter("weight_ih_l0").data += (
        2 * recurrence.gate_offsets[:, None] / channels
    )
    backbone = Chain(
        _Streams(channels),
        recurrence,
        Apply(last_step),
        dense(channels, channels, gain=4),
        nn.ReLU(),
        feature_width=channels,
    )
    return with_linear_head(backbone, class_count)
