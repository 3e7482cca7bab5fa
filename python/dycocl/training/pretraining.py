"""Momentum contrast, plain and with the DyCo-CL paper's dynamic consistency."""

import copy
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.nn import functional

from dycocl.model.classifier import Encoder
from dycocl.model.priors import unit_power
from dycocl.simulation.simulator import Batch
from dycocl.training.augmentation import adversarial_view, weak_view
from dycocl.training.halves import HalvesContrast
from dycocl.training.losses import info_nce, own_key_share, semantic_consistency
from dycocl.training.objective import Objective
from dycocl.training.projection import hidden_layer, projection_head
from dycocl.training.ranks import shared
from dycocl.training.recipe import Pretraining


class MomentumContrast(Objective):
    """MoCo v3 between two weak views. Trains `backbone` in place, without labels."""

    def __init__(self, backbone: Encoder, settings: Pretraining) -> None:
        super().__init__()
        self.settings = settings
        hidden, output = settings.projector_width, settings.projection_width
        self.query_encoder = nn.Sequential(backbone, *projection_head(backbone, settings, depth=2))
        self.predictor = nn.Sequential(
            *hidden_layer(output, hidden), nn.Linear(hidden, output, bias=False)
        )
        self.key_encoder = copy.deepcopy(self.query_encoder).requires_grad_(False)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        frames = unit_power(batch.frames)
        keys = self._keys(frames)
        logits = self._similarities(self._project(weak_view(frames)), keys)
        return info_nce(logits), own_key_share(logits)

    def embed(self, frames: Tensor) -> Tensor:
        """Frames [B, L] to what a probe reads: the backbone's features."""
        return self.query_encoder[0](unit_power(frames))

    def _keys(self, frames: Tensor) -> Tensor:
        return functional.normalize(shared(self.key_encoder, weak_view(frames)))

    def _project(self, frames: Tensor) -> Tensor:
        return shared(self.query_encoder, frames)

    def _similarities(self, projections: Tensor, keys: Tensor) -> Tensor:
        queries = functional.normalize(self.predictor(projections))
        return queries @ keys.T / self.settings.temperature

    @torch.no_grad()
    def after_step(self, progress: float) -> None:
        pull = (1 - self.settings.key_momentum) * (1 + math.cos(math.pi * progress)) / 2
        keys, queries = self.key_encoder.parameters(), self.query_encoder.parameters()
        torch._foreach_lerp_(tuple(keys), tuple(queries), pull)


class DynamicConsistency(MomentumContrast):
    """The paper's Algorithm 1: the query is adversarial, and must stay near the clean frame."""

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        frames = unit_power(batch.frames)
        keys = self._keys(frames)
        with _probing(self):
            with torch.no_grad():
                clean = self._project(frames)
                clean_logits = self._similarities(clean, keys)
            moved = adversarial_view(
                frames,
                lambda probed: self._similarities(self._project(probed), keys),
                clean_logits,
                self.settings.radius,
                self.settings.power_iterations,
            )
        adversarial = self._project(moved)
        logits = self._similarities(adversarial, keys)
        consistency = semantic_consistency(clean, adversarial)
        loss = info_nce(logits) + self.settings.consistency_weight * consistency
        return loss, own_key_share(logits)


PRETRAINING_METHODS: dict[
    str, Callable[[Encoder, Pretraining], MomentumContrast | HalvesContrast]
] = {
    "dyco": DynamicConsistency,
    "moco": MomentumContrast,
    "halves": HalvesContrast,
}


@contextmanager
def _probing(module: nn.Module) -> Iterator[None]:
    """Leave batch norm's running statistics alone, and keep TF32 from rounding the probe away."""
    norms = [each for each in module.modules() if isinstance(each, nn.BatchNorm1d | nn.BatchNorm2d)]
    for norm in norms:
        norm.track_running_stats = False
    try:
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            yield
    finally:
        for norm in norms:
            norm.track_running_stats = True
