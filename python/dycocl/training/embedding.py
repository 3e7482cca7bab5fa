"""Contrastive training of the projector: two stretches of one transmission should embed alike."""

import torch
from torch import Tensor

from dycocl.model.network import Network
from dycocl.model.projector import Projector
from dycocl.simulation.simulator import Batch
from dycocl.training.losses import mutual_info_nce
from dycocl.training.objective import Objective
from dycocl.training.ranks import shared

TEMPERATURE = 0.1


class StretchContrast(Objective):
    """Trains `projector` in place on frames [B, 2, L]. The network stays fixed."""

    def __init__(self, network: Network, projector: Projector) -> None:
        super().__init__()
        self.network = network.requires_grad_(False)
        self.projector = projector

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        embeddings = shared(self._embed, batch.frames.flatten(0, 1))
        first, second = embeddings.unflatten(0, (-1, 2)).unbind(1)
        return mutual_info_nce(first, second, TEMPERATURE)

    def _embed(self, frames: Tensor) -> Tensor:
        with torch.no_grad():
            features = self.network.eval().features(frames)
        return self.projector(features)
