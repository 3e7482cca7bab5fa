"""The learning curve of a fine-tuning stage."""

import torch
from torch import Tensor

from dycocl.experiments.dataset import DataSet
from dycocl.experiments.metrics import probabilities
from dycocl.experiments.trial import TrialFinetuning
from dycocl.model.classifier import Classifier
from dycocl.training.finetuning import FuzzyClassification

CURVE_FRAMES_PER_CELL = 10


class CurveTracing(FuzzyClassification):
    """Scores the validation part now and then. No score chooses the weights: the last are kept."""

    curve: Tensor

    def __init__(
        self, network: Classifier, settings: TrialFinetuning, validation: DataSet, points: int
    ) -> None:
        super().__init__(network, settings)
        self._validation = validation.at_most(CURVE_FRAMES_PER_CELL, seed=0)
        self.register_buffer("curve", torch.zeros(min(points, settings.steps)))

    def after_step(self, progress: float) -> None:
        super().after_step(progress)
        step, points = round(progress * self.settings.steps), len(self.curve)
        point = step * points // self.settings.steps
        if (step + 1) * points // self.settings.steps > point:
            answers = probabilities(self.eval().network, self._validation, self.curve.device)
            self.curve[point] = (answers.argmax(1) == self._validation.labels).mean()
            self.train()
