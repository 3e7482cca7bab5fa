"""The residual network of O'Shea, Roy and Clancy (2018)."""

from torch import nn

from dycocl.experiments.baselines.layers import (
    Apply,
    Baseline,
    Chain,
    Residual,
    convolution,
    iq_series,
    scaled,
    selu_layers,
    with_linear_head,
)

STACKS = 6


def resnet(frame_length: int, class_count: int, width: float) -> Baseline:
    channels = scaled(32, width)
    positions = frame_length // 2**STACKS
    hidden = scaled(min(16 * positions, 128), width)
    backbone = Chain(
        Apply(iq_series),
        *(_stack(inputs, channels) for inputs in (2, *[channels] * (STACKS - 1))),
        nn.Flatten(),
        selu_layers(positions * channels, hidden, hidden, dropout=0.3),
        feature_width=hidden,
    )
    return with_linear_head(backbone, class_count)


def _stack(inputs: int, channels: int) -> nn.Sequential:
    return nn.Sequential(
        convolution(inputs, channels, (1, 1), bias=False, gain=1.1),
        _unit(channels),
        _unit(channels),
        nn.MaxPool2d((1, 2)),
    )


def _unit(channels: int) -> Residual:
    # Nothing normalises the sums, so each branch starts small.
    return Residual(
        convolution(channels, channels, (1, 3), (0, 1), bias=False),
        nn.ReLU(inplace=True),
        convolution(channels, channels, (1, 3), (0, 1), bias=False, gain=0.5),
    )
