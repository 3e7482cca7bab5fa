"""The embedding that taught signals are matched by."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from dycocl.model.network import Features, Network
from dycocl.model.taught import EMBEDDING_WIDTH

HIDDEN_WIDTH = 192


class Projector(nn.Module):
    """A network's features to unit vectors [B, 48] that tell kinds of signal apart within a class.

    Training on modulation labels drops that from the fused feature, so this also reads the
    backbone's, and has a contrastive stage of its own.
    """

    def __init__(self, network: Network) -> None:
        super().__init__()
        inputs = network.backbone.feature_width + network.config.fusion_width
        self.layers = nn.Sequential(
            nn.BatchNorm1d(inputs),
            nn.Linear(inputs, HIDDEN_WIDTH),
            nn.ReLU(),
            nn.Linear(HIDDEN_WIDTH, EMBEDDING_WIDTH),
        )

    def forward(self, features: Features) -> Tensor:
        return functional.normalize(self.layers(torch.cat(features, dim=1)))
