"""Supervised fine-tuning: cross-entropy plus Fuzzy Regularization, on each head."""

import torch
from torch import Tensor
from torch.nn import functional

from dycocl.model.classifier import Classifier
from dycocl.model.network import sharpened_log_probabilities
from dycocl.model.priors import unit_power
from dycocl.simulation.simulator import Batch
from dycocl.training import ranks
from dycocl.training.augmentation import weak_view
from dycocl.training.losses import FUZZINESS
from dycocl.training.objective import Objective
from dycocl.training.recipe import Finetuning


class FuzzyClassification(Objective):
    """Trains `network` in place."""

    fuzzy_weight: Tensor
    progress: Tensor

    def __init__(self, network: Classifier, settings: Finetuning) -> None:
        super().__init__()
        self.network = network
        self.settings = settings
        self.register_buffer("fuzzy_weight", torch.tensor(torch.nan))
        self.register_buffer("progress", torch.tensor(0.0))

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        frames = weak_view(unit_power(batch.frames)) if self.settings.augment else batch.frames
        with ranks.batch_statistics():
            logits, own_loss, own_share = self.network.supervise(
                ranks.own_share(frames), ranks.own_share(batch.labels), self.progress.item()
            )
        logits = ranks.gathered(logits)
        # Each head gets its own loss: under the ensemble's, one head could take over.
        labels = batch.labels[:, None].expand(logits.shape[:2])
        cross_entropy = functional.cross_entropy(logits.transpose(1, 2), labels)
        fuzziness = FUZZINESS[self.settings.fuzzy_form](logits, self.settings.fuzzy_top_k)
        if self.fuzzy_weight.isnan():  # set by the first batch, then frozen
            self.fuzzy_weight = (self.settings.fuzzy_share * cross_entropy / fuzziness).detach()
        answers = sharpened_log_probabilities(logits.detach()).argmax(-1)
        accuracy = (answers == batch.labels).float().mean()
        loss = cross_entropy + self.fuzzy_weight * fuzziness
        return (1 - own_share) * loss + own_share * own_loss, accuracy

    def after_step(self, progress: float) -> None:
        self.progress.fill_(progress)

    def rate_ratio(self, parameter_name: str) -> float:
        is_pretrained = parameter_name.startswith("network.backbone.")
        return self.settings.backbone_rate_ratio if is_pretrained else 1.0
