"""The multi-channel convolutional LSTM network of Xu et al. (2020)."""

import torch
from torch import Tensor, nn

from dycocl.experiments.baselines.layers import (
    Apply,
    Baseline,
    Chain,
    Recurrence,
    as_steps,
    convolution,
    iq_image,
    last_step,
    same_convolution,
    scaled,
    selu_layers,
    with_linear_head,
)


class _Branches(nn.Module):
    """I and Q together, and each alone at first: [B, 1, 2, L] to [B, 2 * channels, 2, L]."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.together = same_convolution(1, channels, (2, 8))
        self.in_phase, self.quadrature = (
            nn.Sequential(nn.ZeroPad2d((7, 0, 0, 0)), convolution(1, channels, (1, 8)))  # causal
            for _ in range(2)
        )
        self.rejoined = same_convolution(channels, channels, (1, 8))

    def forward(self, image: Tensor) -> Tensor:
        alone = torch.cat((self.in_phase(image[:, :, :1]), self.quadrature(image[:, :, 1:])), dim=2)
        return torch.cat((self.together(image), self.rejoined(alone.relu_())), dim=1).relu_()


def mcldnn(frame_length: int, class_count: int, width: float) -> Baseline:
    channels, units = scaled(50, width), scaled(128, width)
    backbone = Chain(
        Apply(iq_image),
        _Branches(channels),
        convolution(2 * channels, 2 * channels, (2, 5)),
        nn.ReLU(inplace=True),
        Apply(as_steps),
        Recurrence(2 * channels, units, layers=2, memory=frame_length),
        Apply(last_step),
        selu_layers(units, units, units, dropout=0.5),
        feature_width=units,
    )
    return with_linear_head(backbone, class_count)
