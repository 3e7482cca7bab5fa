"""Turning a trained network's scores into chances, on frames that it has not seen."""

import torch
from scipy.optimize import minimize_scalar
from torch import Tensor
from torch.nn import functional

from dycocl.classes import NOISE, UNKNOWN
from dycocl.model.file import Calibration

CONFIDENCE_BINS = 15
FALSE_CLAIMS_PER_CLASS = 1.5e-3  # share of noise frames


def calibrate(scores: Tensor, labels: Tensor, classes: tuple[str, ...]) -> Calibration:
    """Fit log-probabilities [N, C] to their true `labels` [N]."""
    # Never below 1: a few easy held-out frames are no reason to sharpen the heads further.
    temperature = minimize_scalar(
        lambda trial: functional.cross_entropy(scores.double() / trial, labels).item(),
        bounds=(1, 20),
        method="bounded",
    ).x
    guards = {}
    if NOISE in classes:
        on_noise = (scores[labels == classes.index(NOISE)] / temperature).softmax(-1)
        reached = on_noise.quantile(1 - FALSE_CLAIMS_PER_CLASS, dim=0).tolist()
        guards = {
            name: round(chance, 4)
            for name, chance in zip(classes, reached, strict=True)
            if name not in (NOISE, UNKNOWN)
        }
    return Calibration(temperature=round(temperature, 4), noise_guards=guards)


def calibration_error(probabilities: Tensor, labels: Tensor) -> float:
    """The mean gap between confidence and accuracy, over bins of confidence."""
    confidence, answers = probabilities.max(-1)
    bins = (confidence * CONFIDENCE_BINS).long().clamp_max(CONFIDENCE_BINS - 1)
    gaps = torch.bincount(bins, weights=confidence - (answers == labels).float())
    return gaps.abs().sum().item() / len(labels)
