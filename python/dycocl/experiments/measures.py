"""What a study can measure in a trained network. Each gives named values that JSON can hold."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from sklearn.manifold import TSNE
from sklearn.metrics import confusion_matrix

from dycocl.errors import DataError
from dycocl.experiments import metrics
from dycocl.experiments.dataset import DataSet
from dycocl.experiments.efficiency import efficiency
from dycocl.experiments.feeding import over_frames
from dycocl.experiments.parts import Parts
from dycocl.experiments.smoothness import smoothness
from dycocl.experiments.study import Focus
from dycocl.experiments.trainer import Trained
from dycocl.model.priors import unit_power
from dycocl.training.calibration import calibration_error

Outcome = dict[str, Any]

NOISE_FACTORS = (0.2, 0.4, 0.6)
AMBIGUITY_FRAMES_PER_CELL = 10
SMOOTHNESS_FRAMES_PER_CELL = 3
MAP_FRAMES_PER_CLASS = 100


@dataclass(frozen=True)
class Measures:
    """A study's `measures` name these methods."""

    trained: Trained
    parts: Parts
    focus: Focus
    device: torch.device

    def scores(self) -> Outcome:
        test, classifier = self.parts.test, self.trained.classifier
        chances = metrics.probabilities(classifier, test, self.device)
        answers, shown = chances.argmax(1), self._in_focus(test)
        classes = range(len(test.classes))
        outcome: Outcome = {
            **metrics.scores(answers, test),
            "calibration_error": calibration_error(*map(torch.from_numpy, (chances, test.labels))),
            "by_snr": [list(point) for point in metrics.accuracy_by_snr(answers, test).items()],
            "confusion": confusion_matrix(
                test.labels[shown], answers[shown], labels=classes
            ).tolist(),
            "curve": self.trained.curve,
        }
        if self.parts.labelled:  # the paper counts ambiguity on the training data
            seen = self.parts.labelled.at_most(AMBIGUITY_FRAMES_PER_CELL, seed=0)
            chances = metrics.probabilities(classifier, seen, self.device)
            outcome["ambiguous"] = metrics.ambiguous_share(chances)
        return outcome

    def noise(self) -> Outcome:
        return {
            f"{name}_at_noise_{factor}": score
            for factor in NOISE_FACTORS
            for name, score in self._scores_in_noise(factor).items()
        }

    def map(self) -> Outcome:
        """t-SNE of the features that the heads read."""
        test = self.parts.test
        wanted = np.isin(np.array(test.classes), self.focus.classes or test.classes)
        shown = test.subset(self._in_focus(test) & wanted[test.labels])
        if len(shown) < 2:
            raise DataError(f"{test.name} has too few frames of {self.focus.classes} to map")
        shown = shown.at_most(MAP_FRAMES_PER_CLASS, seed=0)
        features = over_frames(self.trained.classifier.represent, shown, self.device).numpy()
        points = TSNE(perplexity=min(30, len(shown) / 3), random_state=0).fit_transform(features)
        return {"map": {"points": points.round(2).tolist(), "labels": shown.labels.tolist()}}

    def smoothness(self) -> Outcome:
        sample = self.parts.test.at_most(SMOOTHNESS_FRAMES_PER_CELL, seed=0)
        frames = over_frames(unit_power, sample, self.device).to(self.device)
        with torch.backends.cudnn.flags(enabled=False):  # TF32 would round the probe away
            return smoothness(self.trained.encoder, frames)

    def efficiency(self) -> Outcome:
        return efficiency(self.trained.classifier, self.parts.test.frame_length, self.device)

    def _in_focus(self, data: DataSet) -> np.ndarray:
        return data.snr_db == data.snr_db[np.abs(data.snr_db - self.focus.snr_db).argmin()]

    def _scores_in_noise(self, factor: float) -> dict[str, float]:
        def classify(frames: torch.Tensor) -> torch.Tensor:
            return self.trained.classifier(metrics.with_noise(frames, factor))

        chances = metrics.probabilities(classify, self.parts.test, self.device)
        return metrics.scores(chances.argmax(1), self.parts.test)
