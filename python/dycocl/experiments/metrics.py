"""The scores that the two papers report. All are fractions."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.metrics import f1_score
from torch import Tensor

from dycocl.experiments.dataset import DataSet
from dycocl.experiments.feeding import over_frames
from dycocl.model.network import sharpened_log_probabilities

AMBIGUOUS_MARGIN = 0.3


def probabilities(
    classifier: Callable[[Tensor], Tensor], data: DataSet, device: torch.device
) -> NDArray[np.float32]:
    """[N, classes]. The halving undoes the heads' squaring, so one head gives its own softmax."""

    def chances(frames: Tensor) -> Tensor:
        return (sharpened_log_probabilities(classifier(frames)) / 2).softmax(-1)

    return over_frames(chances, data, device).numpy()


def accuracy_by_snr(answers: NDArray[np.integer], data: DataSet) -> dict[int, float]:
    right = answers == data.labels
    return {int(snr): float(right[data.snr_db == snr].mean()) for snr in np.unique(data.snr_db)}


def scores(answers: NDArray[np.integer], data: DataSet) -> dict[str, float]:
    """The Fuzzy Regularization paper calls these ACC, H-ACC and F1."""
    by_snr = accuracy_by_snr(answers, data)
    classes = np.unique(data.labels)
    f1 = [
        f1_score(data.labels[at], answers[at], labels=classes, average="macro", zero_division=0)
        for at in (data.snr_db == snr for snr in by_snr)
    ]
    return {
        "accuracy": float((answers == data.labels).mean()),
        "best_accuracy": max(by_snr.values()),
        "f1": float(np.mean(f1)),
    }


def ambiguous_share(chances: NDArray[np.float32]) -> float:
    """Of frames whose two likeliest classes, in probabilities [N, classes], are close."""
    second, first = np.sort(chances, axis=1)[:, -2:].T
    return float((first - second < AMBIGUOUS_MARGIN).mean())


def with_noise(frames: Tensor, factor: float) -> Tensor:
    """Add to I and to Q `factor` times the frame's own deviation over both."""
    parts = torch.view_as_real(frames)
    noise = factor * parts.std((1, 2), keepdim=True) * torch.randn_like(parts)
    return torch.view_as_complex(parts + noise)
