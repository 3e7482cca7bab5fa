"""Supervised fine-tuning: cross-entropy plus Fuzzy Regularization, on each head."""

import torch
from torch import Tensor
from torch.nn import functional

from dycocl.model.network import Network, sharpened_log_probabilities
from dycocl.model.priors import unit_power
from dycocl.simulation.simulator import Batch
from dycocl.training.augmentation import weak_view
from dycocl.training.losses import FUZZINESS
from dycocl.training.objective import Objective
from dycocl.training.recipe import Finetuning


class FuzzyClassification(Objective):
    """Trains `network` in place."""

    fuzzy_weight: Tensor

    def __init__(self, network: Network, settings: Finetuning) -> None:
        super().__init__()
        self.network = network
        self.settings = settings
        self.register_buffer("fuzzy_weight", torch.tensor(torch.nan))

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        frames = weak_view(unit_power(batch.frames)) if self.settings.augment else batch.frames
        logits = self.network(frames)
        # Each head gets its own loss: under the ensemble's, one head could take over.
        labels = batch.labels[:, None].expand(logits.shape[:2])
        cross_entropy = functional.cross_entropy(logits.transpose(1, 2), labels)
        fuzziness = FUZZINESS[self.settings.fuzzy_form](logits, self.settings.fuzzy_top_k)
        if self.fuzzy_weight.isnan():  # set by the first batch, then frozen
            self.fuzzy_weight = (self.settings.fuzzy_share * cross_entropy / fuzziness).detach()
        answers = sharpened_log_probabilities(logits.detach()).argmax(-1)
        accuracy = (answers == batch.labels).float().mean()
        return cross_entropy + self.fuzzy_weight * fuzziness, accuracy

    def rate_ratio(self, parameter_name: str) -> float:
        is_pretrained = parameter_name.startswith("network.backbone.")
        return self.settings.backbone_rate_ratio if is_pretrained else 1.0
