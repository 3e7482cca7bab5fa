"""The denoising auto-encoder LSTM of Ke and Vikalo."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from dycocl.experiments.baselines.layers import Baseline, Recurrence, last_step, scaled
from dycocl.model.classifier import Encoder, Supervision
from dycocl.model.priors import unit_power

MASKED_SHARE = 0.1  # of the steps
RECONSTRUCTION_SHARE = 0.9  # of the loss


def polar_steps(frames: Tensor) -> Tensor:
    """Unit-power frames to amplitude, of unit norm, and phase over pi, [B, L, 2]."""
    return torch.stack((frames.abs() / math.sqrt(frames.shape[1]), frames.angle() / math.pi), -1)


class _Backbone(Encoder):
    def __init__(self, frame_length: int, units: int) -> None:
        super().__init__()
        self.feature_width = units
        self.recurrence = Recurrence(2, units, layers=2, memory=frame_length)
        # Unit norm makes the amplitude tiny beside the phase, so its weights start larger.
        self.recurrence.lstm.get_parameter("weight_ih_l0").data[:, 0] *= math.sqrt(frame_length)

    def forward(self, frames: Tensor) -> Tensor:
        return last_step(self.recurrence(polar_steps(frames)))


class DaeLstm(Baseline):
    backbone: _Backbone

    def __init__(self, frame_length: int, class_count: int, width: float) -> None:
        units, narrow = scaled(32, width), scaled(16, width)
        head = nn.Sequential(
            _hidden(units, units), _hidden(units, narrow), nn.Linear(narrow, class_count)
        )
        super().__init__(_Backbone(frame_length, units), head)
        self.decoder = nn.Linear(units, 2)

    def supervise(self, frames: Tensor, labels: Tensor, progress: float) -> Supervision:
        """Classify a frame with some steps blanked, and restore it, from the same states."""
        clean = polar_steps(unit_power(frames))
        kept = torch.rand_like(clean[..., :1]) >= MASKED_SHARE
        states = self.backbone.recurrence(clean * kept)
        error = functional.mse_loss(self.decoder(states).float(), clean)
        return Supervision(self.classify(last_step(states)), error, RECONSTRUCTION_SHARE)


def _hidden(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.ReLU(), nn.BatchNorm1d(outputs))
