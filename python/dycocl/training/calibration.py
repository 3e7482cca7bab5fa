"""Turning a trained network's scores into chances, on frames that it has not seen."""

import torch
from scipy.optimize import minimize_scalar
from torch import Tensor
from torch.nn import functional

from dycocl.model.file import Calibration

CONFIDENCE_BINS = 15


def calibrate(scores: Tensor, labels: Tensor) -> Calibration:
    """The temperature under which log-probabilities [N, C] best explain `labels` [N]."""
    fitted = minimize_scalar(
        lambda temperature: functional.cross_entropy(scores.double() / temperature, labels).item(),
        bounds=(0.1, 20),
        method="bounded",
    )
    return Calibration(temperature=round(fitted.x, 4))


def calibration_error(probabilities: Tensor, labels: Tensor) -> float:
    """The mean gap between confidence and accuracy, over bins of confidence."""
    confidence, answers = probabilities.max(-1)
    bins = (confidence * CONFIDENCE_BINS).long().clamp_max(CONFIDENCE_BINS - 1)
    gaps = torch.bincount(bins, weights=confidence - (answers == labels).float())
    return gaps.abs().sum().item() / len(labels)
