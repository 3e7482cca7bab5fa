"""Scoring a model on a labelled data set, after it has seen a few of the set's frames."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from dycocl.experiments import metrics
from dycocl.experiments.adaptation import Adapted, model_reader
from dycocl.experiments.dataset import DataSet
from dycocl.experiments.feeding import over_frames
from dycocl.experiments.parts import held_back_shots
from dycocl.experiments.results import summarise
from dycocl.model.file import Model


def evaluate(
    model: Model, data: DataSet, shots: int, seeds: range, device: torch.device
) -> dict[str, Any]:
    """Each seed draws `shots` frames per class per SNR, and is scored on the rest.

    The scores are means over the draws, as fractions. The network reads the data only once.
    """
    read = model_reader(model, data, device)
    draws = [held_back_shots(data, shots, seed) for seed in seeds]
    adapted = [Adapted(read, drawn, device) for drawn, _ in draws]

    def answer(frames: Tensor) -> Tensor:
        readings = read(frames)
        return torch.cat([each.classify(readings).argmax(-1) for each in adapted], dim=1)

    outcomes, by_snr = [], []
    for answers, (_, rest) in zip(over_frames(answer, data, device).numpy().T, draws, strict=True):
        answers = answers[np.isin(data.stored_rows, rest.stored_rows)]
        outcomes.append(metrics.scores(answers, rest))
        by_snr.append(metrics.accuracy_by_snr(answers, rest))
    summary = summarise(outcomes)
    return {
        **{name: spread.mean for name, spread in summary.items()},
        "accuracy_deviation": summary["accuracy"].deviation,
        "accuracy_by_draw": [outcome["accuracy"] for outcome in outcomes],
        "accuracy_by_snr": {snr: np.mean([each[snr] for each in by_snr]) for snr in by_snr[0]},
        "data": data.name,
        "shots": shots,
        "tested_frames": min(len(rest) for _, rest in draws),
    }
