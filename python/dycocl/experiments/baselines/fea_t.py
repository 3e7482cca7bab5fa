"""FEA-T, the frame-wise embedding aided Transformer of Chen et al."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from dycocl.experiments.baselines.layers import (
    Baseline,
    Positions,
    dense,
    iq_rows,
    scaled,
    with_linear_head,
)
from dycocl.model.classifier import Encoder

WINDOW, HOP = 32, 16  # samples
DEPTH, HEADS = 8, 4


class _Layer(nn.Module):
    """Post-norm attention, then a feed-forward layer whose two halves gate each other."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.attention = nn.MultiheadAttention(channels, HEADS, bias=False, batch_first=True)
        self.attention_norm = nn.LayerNorm(channels)
        self.expand = dense(channels, 4 * channels)
        self.contract = nn.Linear(2 * channels, channels)
        self.output_norm = nn.LayerNorm(channels)

    def forward(self, tokens: Tensor) -> Tensor:
        attended = self.attention(tokens, tokens, tokens, need_weights=False)[0]
        tokens = self.attention_norm(tokens + attended)
        first, second = self.expand(tokens).chunk(2, dim=-1)
        gated = first * functional.gelu(second) + second * functional.gelu(first)
        return self.output_norm(tokens + self.contract(gated))


class _Backbone(Encoder):
    def __init__(self, frame_length: int, channels: int) -> None:
        super().__init__()
        self.feature_width = channels
        self.embedding = nn.Linear(2 * WINDOW, channels)
        self.class_token = nn.Parameter(torch.randn(channels))
        self.positions = Positions((frame_length - WINDOW) // HOP + 2, channels)
        self.layers = nn.Sequential(*(_Layer(channels) for _ in range(DEPTH)))

    def forward(self, frames: Tensor) -> Tensor:
        windows = iq_rows(frames).unfold(-1, WINDOW, HOP).transpose(1, 2).flatten(2)
        tokens = torch.cat(
            (self.class_token.expand(len(frames), 1, -1), self.embedding(windows)), 1
        )
        return self.layers(self.positions(tokens))[:, 0]


def fea_t(frame_length: int, class_count: int, width: float) -> Baseline:
    return with_linear_head(_Backbone(frame_length, scaled(64, width, HEADS)), class_count)
