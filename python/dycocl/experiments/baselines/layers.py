"""What the baselines share.

A series is a channels-last image [B, C, 1, T], as only 2-D layers have fast kernels on a CPU.
Steps, or tokens, are [B, T, C].
"""

import math
from collections.abc import Callable
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from dycocl.model.classifier import Classifier, Encoder
from dycocl.model.config import Convolution, paper
from dycocl.model.layers import ConvolutionStack, TransformerBlock
from dycocl.model.priors import unit_power

NARROWEST = 16  # channels; fewer are hardly faster, and too few to tell the classes apart
STYLE = paper(128)  # the approximations borrow DyCo-CL's layers, with its GELU and its four heads


def scaled(channels: int, width: float, multiple: int = 1) -> int:
    return multiple * math.ceil(max(channels * width, NARROWEST) / multiple)


class Baseline(Classifier):
    """A backbone, and heads that each read its features."""

    def __init__(self, backbone: Encoder, *heads: nn.Module) -> None:
        super().__init__()
        self.backbone = backbone
        self.heads = nn.ModuleList(heads)

    def represent(self, frames: Tensor) -> Tensor:
        return self.backbone(unit_power(frames))

    def classify(self, features: Tensor) -> Tensor:
        return torch.stack([head(features) for head in self.heads], dim=1)


def with_linear_head(backbone: Encoder, class_count: int) -> Baseline:
    return Baseline(backbone, nn.Linear(backbone.feature_width, class_count))


class Chain(Encoder):
    """An encoder that is one layer after another."""

    def __init__(self, *layers: nn.Module, feature_width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(*layers)
        self.feature_width = feature_width

    def forward(self, frames: Tensor) -> Tensor:
        return self.layers(frames)


class Apply(nn.Module):
    """A function without weights, as a layer."""

    def __init__(self, function: Callable[[Tensor], Tensor]) -> None:
        super().__init__()
        self.function = function

    def forward(self, values: Tensor) -> Tensor:
        return self.function(values)


def iq_rows(frames: Tensor) -> Tensor:
    """Complex [B, L] to [B, 2, L]."""
    return torch.view_as_real(frames).transpose(1, 2)


def iq_series(frames: Tensor) -> Tensor:
    """[B, 2, 1, L]."""
    return torch.view_as_real(frames).unsqueeze(1).permute(0, 3, 1, 2)


def iq_image(frames: Tensor) -> Tensor:
    """[B, 1, 2, L]."""
    return iq_rows(frames).unsqueeze(1)


def as_steps(series: Tensor) -> Tensor:
    return series.squeeze(2).transpose(1, 2)


def mean_step(steps: Tensor) -> Tensor:
    return steps.mean(1)


def last_step(steps: Tensor) -> Tensor:
    return steps[:, -1]


class _ChannelsLastConvolution(nn.Conv2d):
    """The stored weights stay contiguous, as fused optimisers and safetensors expect."""

    def forward(self, image: Tensor) -> Tensor:
        weight = self.weight.to(memory_format=torch.channels_last)
        return functional.conv2d(image, weight, self.bias, self.stride, self.padding)


def convolution(
    inputs: int,
    outputs: int,
    kernel: tuple[int, int],
    padding: tuple[int, int] = (0, 0),
    stride: int = 1,
    bias: bool = True,
    gain: float = math.sqrt(2),
) -> nn.Conv2d:
    """Starts by scaling its input by `gain`; the default makes up for a ReLU (He et al., 2015)."""
    layer = _ChannelsLastConvolution(inputs, outputs, kernel, stride, padding, bias=bias)
    _initialise(layer, gain)
    return layer


def same_convolution(
    inputs: int, outputs: int, kernel: tuple[int, int], gain: float = math.sqrt(2)
) -> nn.Sequential:
    """Keeps the size under an even kernel too, by padding the end more than the start."""
    rows, columns = kernel
    padding = nn.ZeroPad2d(((columns - 1) // 2, columns // 2, (rows - 1) // 2, rows // 2))
    return nn.Sequential(padding, convolution(inputs, outputs, kernel, gain=gain))


def dense(inputs: int, outputs: int, gain: float = 1.0) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    _initialise(layer, gain)
    return layer


def selu_layers(*sizes: int, dropout: float) -> nn.Sequential:
    layers = nn.Sequential()
    for inputs, outputs in pairwise(sizes):
        layers.extend((dense(inputs, outputs), nn.SELU(), nn.Dropout(dropout)))
    return layers


def _initialise(layer: nn.Conv2d | nn.Linear, gain: float) -> None:
    nn.init.normal_(layer.weight, std=gain / math.sqrt(layer.weight[0].numel()))
    if layer.bias is not None:
        nn.init.zeros_(layer.bias)


class Recurrence(nn.Module):
    """LSTM layers along each frame's own steps: [B, T, inputs] to [B, T, units].

    The units start as running means over spans of up to `memory` steps (Tallec and Ollivier, 2018).
    PyTorch's own start forgets all but the last few.
    """

    def __init__(
        self, inputs: int, units: int, layers: int, memory: int, bias: bool = True
    ) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, units, layers, bias, batch_first=True)
        log_spans = torch.linspace(0, math.log(memory), units)
        # PyTorch orders the gates as input, forget, cell, output.
        self.gate_offsets = torch.cat((-log_spans, log_spans, torch.zeros(2 * units)))
        for name, values in self.lstm.named_parameters():
            if name.startswith("weight_ih"):
                nn.init.normal_(values, std=2 / math.sqrt(values.shape[1]))
            elif name.startswith("bias"):
                values.data = self.gate_offsets / 2  # each gate has two

    def forward(self, steps: Tensor) -> Tensor:
        return self.lstm(steps)[0]


def stem(inputs: int, *layers: tuple[int, int, int]) -> ConvolutionStack:
    """Each layer is its channels, kernel and stride: [B, inputs, L] to tokens."""
    return ConvolutionStack(STYLE, inputs, tuple(Convolution(*layer) for layer in layers))


def transformer(channels: int, depth: int) -> nn.Sequential:
    blocks = (TransformerBlock(STYLE, channels, 4 * channels) for _ in range(depth))
    return nn.Sequential(*blocks, nn.LayerNorm(channels))


class Positions(nn.Module):
    """Add a learnt vector to each token."""

    def __init__(self, count: int, channels: int) -> None:
        super().__init__()
        self.position_bias = nn.Parameter(0.02 * torch.randn(count, channels))

    def forward(self, tokens: Tensor) -> Tensor:
        return tokens + self.position_bias


class Residual(nn.Module):
    """The ReLU of a branch plus a shortcut."""

    def __init__(self, *branch: nn.Module, shortcut: nn.Module | None = None) -> None:
        super().__init__()
        self.branch = nn.Sequential(*branch)
        self.shortcut = shortcut or nn.Identity()

    def forward(self, image: Tensor) -> Tensor:
        return (self.branch(image) + self.shortcut(image)).relu_()
