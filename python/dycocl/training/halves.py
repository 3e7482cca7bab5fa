"""Contrastive pre-training in which the two halves of a frame should embed alike.

They share a modulation and a channel, but no symbols and no noise, so nothing else can pair them.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from dycocl.model.classifier import Encoder
from dycocl.model.priors import unit_power
from dycocl.simulation.simulator import Batch
from dycocl.training.augmentation import strong_view
from dycocl.training.losses import mutual_info_nce
from dycocl.training.objective import Objective
from dycocl.training.projection import projection_head
from dycocl.training.ranks import shared
from dycocl.training.recipe import Pretraining

SLACK = 16  # each half slides by up to this part of the frame, to hide the symbol timing
STRETCHES = 9  # averaged in a whole frame's embedding


class HalvesContrast(Objective):
    """Trains `backbone` in place, without labels."""

    def __init__(self, backbone: Encoder, settings: Pretraining) -> None:
        super().__init__()
        self.temperature = settings.temperature
        self.encoder = nn.Sequential(backbone, *projection_head(backbone, settings, depth=1))

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        frames = unit_power(batch.frames)
        count, length = frames.shape
        early, late = torch.randint(length // SLACK, (2, count, 1), device=frames.device)
        halves = torch.cat((_half(frames, early), _half(frames, length // 2 - late)))
        first, second = shared(self._embed_half, strong_view(halves)).chunk(2)
        return mutual_info_nce(first, second, self.temperature)

    def embed(self, frames: Tensor) -> Tensor:
        """Whole frames [B, L] to what a probe reads: the projection, which knows the most."""
        half = frames.shape[1] // 2
        stretches = frames.unfold(1, half, half // (STRETCHES - 1)).unbind(1)
        return torch.stack([self._embed_half(each) for each in stretches]).mean(0)

    def _embed_half(self, halves: Tensor) -> Tensor:
        # Played twice, a half has the length that the backbone takes, and keeps its spectrum.
        return functional.normalize(self.encoder(unit_power(halves).repeat(1, 2)))


def _half(frames: Tensor, start: Tensor) -> Tensor:
    return frames.gather(1, start + torch.arange(frames.shape[1] // 2, device=frames.device))
