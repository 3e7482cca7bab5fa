"""Dynamic-consistency contrastive learning: the DyCo-CL paper's Algorithm 1, on MoCo v3."""

import copy
import math
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.nn import functional

from dycocl.model.backbone import Backbone
from dycocl.model.priors import unit_power
from dycocl.simulation.simulator import Batch
from dycocl.training.augmentation import adversarial_view, weak_view
from dycocl.training.losses import info_nce, own_key_share, semantic_consistency
from dycocl.training.objective import Objective
from dycocl.training.recipe import Pretraining


class DynamicConsistency(Objective):
    """Trains `backbone` in place, without labels."""

    def __init__(self, backbone: Backbone, settings: Pretraining) -> None:
        super().__init__()
        self.settings = settings
        hidden, output = settings.projector_width, settings.projection_width
        self.query_encoder = nn.Sequential(
            backbone,
            *_hidden_layer(backbone.feature_width, hidden),
            *_hidden_layer(hidden, hidden),
            nn.Linear(hidden, output, bias=False),
            nn.BatchNorm1d(output, affine=False),
        )
        self.predictor = nn.Sequential(
            *_hidden_layer(output, hidden), nn.Linear(hidden, output, bias=False)
        )
        self.key_encoder = copy.deepcopy(self.query_encoder).requires_grad_(False)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        frames = unit_power(batch.frames)
        keys = functional.normalize(self.key_encoder(weak_view(frames)))

        def similarities(projections: Tensor) -> Tensor:
            queries = functional.normalize(self.predictor(projections))
            return queries @ keys.T / self.settings.temperature

        with _probing(self):
            with torch.no_grad():
                clean = self.query_encoder(frames)
                clean_logits = similarities(clean)
            moved = adversarial_view(
                frames,
                lambda probed: similarities(self.query_encoder(probed)),
                clean_logits,
                self.settings.radius,
                self.settings.power_iterations,
            )
        adversarial = self.query_encoder(moved)
        logits = similarities(adversarial)
        consistency = semantic_consistency(clean, adversarial)
        loss = info_nce(logits) + self.settings.consistency_weight * consistency
        return loss, own_key_share(logits)

    @torch.no_grad()
    def after_step(self, progress: float) -> None:
        pull = (1 - self.settings.key_momentum) * (1 + math.cos(math.pi * progress)) / 2
        pairs = zip(self.key_encoder.parameters(), self.query_encoder.parameters(), strict=True)
        for key, query in pairs:
            key.lerp_(query, pull)


def _hidden_layer(inputs: int, outputs: int) -> tuple[nn.Module, ...]:
    return nn.Linear(inputs, outputs, bias=False), nn.BatchNorm1d(outputs), nn.ReLU()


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
