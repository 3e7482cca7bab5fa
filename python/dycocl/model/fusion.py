"""Hierarchical hybrid knowledge fusion (the paper's Section 4.4)."""

import torch
from torch import Tensor, nn

from dycocl.model.config import NetworkConfig
from dycocl.model.layers import TransformerBlock, activation, perceptron
from dycocl.model.priors import gramian_fields, in_parts

PRIORS = 2


class PriorEncoder(nn.Module):
    """Stage 1: priors [B, 2, L] through a spatial and a temporal stream to [B, `width`]."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.width = 2 * config.lstm_width
        self.gaf_size = config.gaf_size
        self.lstm_stride = config.lstm_stride
        self.spatial = nn.Sequential()
        inputs = 2 * PRIORS
        for channels in config.gaf_channels:
            self.spatial.append(nn.Conv2d(inputs, channels, 3, stride=2, padding=1, bias=False))
            self.spatial.extend((nn.BatchNorm2d(channels), activation(config)))
            inputs = channels
        self.spatial_output = nn.Linear(inputs, self.width)
        self.temporal = nn.LSTM(PRIORS * config.lstm_stride, config.lstm_width, bidirectional=True)
        self.gate = perceptron(config, 2 * self.width, config.lstm_width, 2)
        self.output = nn.Linear(self.width, self.width)

    def forward(self, priors: Tensor) -> Tensor:
        images = gramian_fields(priors, self.gaf_size).contiguous(memory_format=torch.channels_last)
        spatial = self.spatial_output(self.spatial(images).mean((2, 3)))
        steps = in_parts(priors, priors.shape[2] // self.lstm_stride).permute(2, 0, 1, 3).flatten(2)
        temporal = self.temporal(steps)[0].mean(0)
        weights = self.gate(torch.cat((spatial, temporal), dim=1)).softmax(1)  # Eq. 13
        return self.output(weights[:, :1] * spatial + weights[:, 1:] * temporal)  # Eq. 14


class TokenFusion(nn.Module):
    """Stage 2: a physics token and a data token attend to each other, giving [B, fusion_width]."""

    def __init__(self, config: NetworkConfig, prior_width: int, feature_width: int) -> None:
        super().__init__()
        width = config.fusion_width
        self.physics_token = nn.Linear(prior_width, width)
        self.data_token = nn.Linear(feature_width, width)
        # Not on the loader's meta device, where these two calls import a second's worth of torch.
        self.type_bias = nn.Parameter(0.02 * torch.randn(2, width, device="cpu"))
        self.block = TransformerBlock(config, width, 2 * width, config.dropout)
        self.norm = nn.LayerNorm(width)

    def forward(self, prior: Tensor, feature: Tensor) -> Tensor:
        tokens = torch.stack((self.physics_token(prior), self.data_token(feature)), dim=1)
        return self.norm(self.block(tokens + self.type_bias)).mean(1)  # Eq. 15
