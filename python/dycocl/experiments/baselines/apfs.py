"""An approximation of APFS (Bai et al., 2024): a CNN's features beside encoded priors."""

import torch
from torch import Tensor

from dycocl.experiments.baselines.layers import (
    STYLE,
    Apply,
    Baseline,
    Chain,
    iq_rows,
    mean_step,
    scaled,
    stem,
)
from dycocl.model.config import NetworkConfig
from dycocl.model.fusion import PriorEncoder
from dycocl.model.layers import perceptron
from dycocl.model.priors import physical_priors, unit_power

CONVOLUTIONS = ((64, 7, 1), (128, 7, 1), (192, 5, 2), (256, 5, 1), (384, 5, 2))


class Apfs(Baseline):
    def __init__(self, frame_length: int, class_count: int, width: float) -> None:
        layers = [(scaled(count, width), kernel, stride) for count, kernel, stride in CONVOLUTIONS]
        backbone = Chain(
            Apply(iq_rows), stem(2, *layers), Apply(mean_step), feature_width=layers[-1][0]
        )
        prior_encoder = PriorEncoder(
            NetworkConfig(
                frame_length=frame_length,
                gaf_channels=tuple(scaled(count, width) for count in STYLE.gaf_channels),
                lstm_width=scaled(STYLE.lstm_width, width),
            )
        )
        joined = backbone.feature_width + prior_encoder.width
        super().__init__(backbone, perceptron(STYLE, joined, scaled(96, width), class_count))
        self.prior_encoder = prior_encoder

    def represent(self, frames: Tensor) -> Tensor:
        frames = unit_power(frames)
        return torch.cat(
            (self.backbone(frames), self.prior_encoder(physical_priors(frames))), dim=1
        )
