"""From class probabilities to an answer, which may be `unknown`."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from dycocl.classes import UNKNOWN

LEAST_CONFIDENCE = 0.5  # a name is given only if it is more likely right than wrong


class Decider:
    """Answers are indices into `names`: the model's classes, and `unknown` if it lacks that.

    `noise_guards` raises the chance that some classes must reach.
    """

    def __init__(self, classes: tuple[str, ...], noise_guards: Mapping[str, float]) -> None:
        self.names = classes if UNKNOWN in classes else (*classes, UNKNOWN)
        self._unknown = self.names.index(UNKNOWN)
        guards = [noise_guards.get(name, 0.0) for name in classes]
        self._thresholds = np.maximum(guards, LEAST_CONFIDENCE)

    def __call__(
        self, probabilities: NDArray[np.floating]
    ) -> tuple[NDArray[np.intp], NDArray[np.floating]]:
        """Probabilities [N, classes] to answers [N] and the model's chance for each answer [N].

        For `unknown` that is the chance of a signal outside the classes, so it is low where the
        model merely cannot choose between them.
        """
        rows, best = np.arange(len(probabilities)), probabilities.argmax(1)
        is_sure = probabilities[rows, best] >= self._thresholds[best]
        answers = np.where(is_sure, best, self._unknown)
        return answers, np.pad(probabilities, ((0, 0), (0, 1)))[rows, answers]
