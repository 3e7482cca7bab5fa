"""The whole DyCo-CL classifier."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from dycocl.model.backbone import Backbone
from dycocl.model.classifier import Classifier
from dycocl.model.config import NetworkConfig
from dycocl.model.fusion import PriorEncoder, TokenFusion
from dycocl.model.layers import perceptron
from dycocl.model.priors import physical_priors, unit_power

HEADS = 3


class Features(NamedTuple):
    contrastive: Tensor  # [B, backbone.feature_width]
    fused: Tensor  # [B, fusion_width], which the heads read


class Network(Classifier):
    """Backbone, priors, their fusion, and three heads."""

    def __init__(self, config: NetworkConfig, class_count: int) -> None:
        super().__init__()
        self.config = config
        self.backbone: Backbone = Backbone(config)
        self.prior_encoder = PriorEncoder(config)
        self.fusion = TokenFusion(config, self.prior_encoder.width, self.backbone.feature_width)
        self.dropout = nn.Dropout(config.dropout)
        self.heads = nn.ModuleList(
            perceptron(config, config.fusion_width, config.head_width, class_count)
            for _ in range(HEADS)
        )

    def features(self, frames: Tensor) -> Features:
        frames = unit_power(frames)
        return self.fuse(physical_priors(frames), self.backbone(frames))

    def fuse(self, priors: Tensor, contrastive: Tensor) -> Features:
        return Features(contrastive, self.fusion(self.prior_encoder(priors), contrastive))

    def represent(self, frames: Tensor) -> Tensor:
        return self.features(frames).fused

    def classify(self, features: Tensor) -> Tensor:
        return torch.stack([head(self.dropout(features)) for head in self.heads], dim=1)


def sharpened_log_probabilities(logits: Tensor) -> Tensor:
    """Heads' logits [B, K, C] to the log of their normalised squared softmaxes, [B, C] (Eq. 16)."""
    return (2 * logits.log_softmax(-1)).logsumexp(1).log_softmax(-1)
