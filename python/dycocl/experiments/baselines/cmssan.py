"""An approximation of CMSSAN (Kong et al., 2024): stages of local attention, and a joint loss."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from dycocl.experiments.baselines.layers import STYLE, Apply, Baseline, Chain, iq_rows, scaled, stem
from dycocl.model.classifier import Supervision
from dycocl.model.layers import TransformerBlock

WINDOW = 8  # tokens
TEMPERATURE = 0.1


class _Stage(nn.Module):
    """A strided convolution, then attention within windows: [B, C, T] to [B, C', T / stride]."""

    def __init__(self, inputs: int, channels: int, kernel: int, stride: int) -> None:
        super().__init__()
        self.merge = stem(inputs, (channels, kernel, stride))
        self.block = TransformerBlock(STYLE, channels, 2 * channels)

    def forward(self, rows: Tensor) -> Tensor:
        tokens = self.merge(rows)
        windows = tokens.reshape(-1, WINDOW, tokens.shape[-1])
        return self.block(windows).view(tokens.shape).transpose(1, 2)


class Cmssan(Baseline):
    def __init__(self, frame_length: int, class_count: int, width: float) -> None:
        first, second, third = (scaled(each, width, STYLE.attention_heads) for each in (32, 56, 88))
        backbone = Chain(
            Apply(iq_rows),
            _Stage(2, first, 7, 2),
            _Stage(first, second, 3, 2),
            _Stage(second, third, 4, 4),
            nn.AdaptiveAvgPool1d(1),
            nn.Flatten(),
            nn.LayerNorm(third),
            feature_width=third,
        )
        super().__init__(backbone, nn.Linear(third, class_count))

    def supervise(self, frames: Tensor, labels: Tensor, progress: float) -> Supervision:
        """The weight moves evenly from the contrastive loss to classification."""
        features = self.represent(frames)
        contrast = supervised_contrast(features, labels)
        return Supervision(self.classify(features), contrast, 1 - progress)


def supervised_contrast(features: Tensor, labels: Tensor) -> Tensor:
    """The loss of Khosla et al. (2020), as a mean over the frames that have a classmate."""
    directions = functional.normalize(features, dim=1)
    similarities = (directions @ directions.T).float() / TEMPERATURE
    itself = torch.eye(len(labels), dtype=torch.bool, device=labels.device)
    surprise = -similarities.masked_fill(itself, torch.finfo(torch.float32).min).log_softmax(1)
    classmates = (labels[:, None] == labels) & ~itself
    per_frame = surprise.masked_fill(~classmates, 0).sum(1) / classmates.sum(1).clamp_min(1)
    return per_frame.sum() / classmates.any(1).sum().clamp_min(1)
