"""The signal-adaptive Swin backbone (the paper's Section 4.3): the part that is pre-trained."""

import torch
from torch import Tensor, nn

from dycocl.model.classifier import Encoder
from dycocl.model.config import NetworkConfig, total_stride
from dycocl.model.layers import ConvolutionStack, TransformerBlock
from dycocl.model.views import SPECTRAL_VIEWS, TIME_VIEWS, extra_views, iq_view


class WindowBlock(nn.Module):
    """Attention within fixed, unshifted windows, with a learnt bias for each distance (Eq. 12)."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.window = config.window
        self.block = TransformerBlock(config, config.width, config.mlp_ratio * config.width)
        self.position_bias = nn.Parameter(torch.zeros(config.attention_heads, 2 * self.window - 1))

    def forward(self, tokens: Tensor) -> Tensor:
        """[B, T, width] to the same shape."""
        bias = self.position_bias.unfold(-1, self.window, 1).flip(1).unsqueeze(0).contiguous()
        windows = tokens.reshape(-1, self.window, tokens.shape[-1])
        return self.block(windows, bias).view(tokens.shape)


class Backbone(Encoder):
    """A convolutional stem, then window attention, giving the contrastive feature."""

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.views = extra_views if config.spectral_stem else iq_view  # what the stems read
        self.stem = ConvolutionStack(config, TIME_VIEWS if config.spectral_stem else 2, config.stem)
        self.blocks = nn.Sequential(*(WindowBlock(config) for _ in range(config.depth)))
        self.norm = nn.LayerNorm(config.width)
        self.feature_width = config.width
        self.spectral_stem = None
        if config.spectral_stem:
            self.spectral_stem = ConvolutionStack(config, SPECTRAL_VIEWS, config.spectral_stem)
            positions = config.frame_length // 2 // total_stride(config.spectral_stem)
            self.feature_width += positions * config.spectral_stem[-1].channels

    def encode(self, time: Tensor, spectra: Tensor | None = None) -> Tensor:
        feature = self.norm(self.blocks(self.stem(time))).mean(1)
        if self.spectral_stem is None:
            return feature
        return torch.cat((feature, self.spectral_stem(spectra).flatten(1)), dim=1)

    def forward(self, frames: Tensor) -> Tensor:
        return self.encode(*self.views(frames))
