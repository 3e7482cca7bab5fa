"""Learning from a few labels without forgetting.

The network stays fixed. A linear correction is added to what it already believes, and is held near
zero by a penalty whose strength is cross-validated on the labels: a network that is right is left
alone. With no beliefs to start from, this is an ordinary linear probe.
"""

import math
from collections.abc import Callable
from itertools import compress, product

import torch
from torch import Tensor
from torch.nn import functional

from dycocl.errors import ModelError
from dycocl.experiments.dataset import DataSet
from dycocl.experiments.feeding import over_frames
from dycocl.model.classifier import Classifier
from dycocl.model.file import Model
from dycocl.model.network import sharpened_log_probabilities

PENALTIES = (100.0, 10.0, 1.0, 0.3, 0.1, 0.03, 0.01, 0.001)  # against the summed cross-entropy
FOLDS = 5
LEAST_BELIEF = -12.0  # a log-probability; labels could never overturn a much lower one
# RadioML's names, and the shipped compact models' for the same signals.
SYNONYMS = {
    "QAM16": "16QAM",
    "QAM64": "64QAM",
    "PAM4": "4ASK",
    **dict.fromkeys(("CPFSK", "GFSK", "GMSK"), "2FSK"),
    **dict.fromkeys(("AM-DSB", "AM-DSB-WC"), "AM"),
    **dict.fromkeys(("AM-SSB", "AM-SSB-SC"), "SSB"),
    "WBFM": "FM",
}

# Frames [B, L] to [B, classes + width]: a log-probability for each class, and then features.
Reader = Callable[[Tensor], Tensor]


def model_reader(model: Model, data: DataSet, device: torch.device) -> Reader:
    """Each frame is read forwards and backwards, which is the same modulation with other errors.

    A class that the model lacks starts at chance.
    """
    description, network = model.description, model.network.to(device)
    if description.network.frame_length != data.frame_length:
        raise ModelError(
            f"the model takes frames of {description.network.frame_length},"
            f" but those of {data.name} have {data.frame_length} samples"
        )
    known = {name: column for column, name in enumerate(description.classes)}
    columns = [known.get(name, known.get(SYNONYMS.get(name, ""), -1)) for name in data.classes]

    def read(frames: Tensor) -> Tensor:
        both = network.represent(torch.cat((frames, frames.flip(1))))
        scores = sharpened_log_probabilities(network.classify(both))
        chances = description.calibration.probabilities(scores)
        chances, features = (each.unflatten(0, (2, -1)).mean(0) for each in (chances, both))
        beliefs = chances.clamp_min(torch.finfo().tiny).log()
        beliefs = functional.pad(beliefs, (0, 1), value=-math.log(len(known)))[:, columns]
        return torch.cat((beliefs.log_softmax(-1).clamp_min(LEAST_BELIEF), features), dim=1)

    return read


def feature_reader(embed: Callable[[Tensor], Tensor], class_count: int) -> Reader:
    return lambda frames: functional.pad(embed(frames), (class_count, 0))


class Adapted(Classifier):
    """A reader, corrected by the labels of `shots`, which may be none."""

    def __init__(self, read: Reader, shots: DataSet, device: torch.device) -> None:
        super().__init__()
        self._read, self._class_count = read, len(shots.classes)
        self._weights: Tensor | None = None
        if shots:
            beliefs, features = self._separate(over_frames(read, shots, device))
            centre = features.mean(0)
            size = (features - centre).square().sum(1).mean().sqrt().clamp_min(1e-12)
            inputs = _with_bias((features - centre) / size)
            weights = _cross_validated(beliefs, inputs, torch.from_numpy(shots.labels))
            slopes = weights[:-1] / size
            self._weights = torch.cat((slopes, weights[-1:] - centre @ slopes)).to(device)

    def represent(self, frames: Tensor) -> Tensor:
        return self._read(frames)

    def classify(self, features: Tensor) -> Tensor:
        logits, features = self._separate(features)
        if self._weights is not None:
            logits = logits + _with_bias(features) @ self._weights
        return logits.unsqueeze(1)

    def _separate(self, readings: Tensor) -> tuple[Tensor, Tensor]:
        return readings[:, : self._class_count], readings[:, self._class_count :]


def _with_bias(features: Tensor) -> Tensor:
    return functional.pad(features, (0, 1), value=1.0)


def _cross_validated(beliefs: Tensor, inputs: Tensor, labels: Tensor) -> Tensor:
    """With the strongest penalty that is within one standard error of the best."""
    fold_of = labels.argsort(stable=True).argsort() % FOLDS  # deals each class out evenly
    losses = torch.empty(len(PENALTIES), len(labels))
    for (row, penalty), fold in product(enumerate(PENALTIES), range(FOLDS)):
        held = fold_of == fold
        weights = _correction(beliefs[~held], inputs[~held], labels[~held], penalty)
        losses[row, held] = _losses(beliefs[held], inputs[held], labels[held], weights)
    excess = losses - losses[losses.mean(1).argmin()]
    is_close = excess.mean(1) <= excess.std(1, correction=0) / len(labels) ** 0.5
    return _correction(beliefs, inputs, labels, max(compress(PENALTIES, is_close.tolist())))


def _losses(beliefs: Tensor, inputs: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    return functional.cross_entropy(beliefs + inputs @ weights, labels, reduction="none")


@torch.enable_grad()
def _correction(beliefs: Tensor, inputs: Tensor, labels: Tensor, penalty: float) -> Tensor:
    weights = torch.zeros(inputs.shape[1], beliefs.shape[1], requires_grad=True)
    optimiser = torch.optim.LBFGS(
        [weights], max_iter=60, history_size=10, line_search_fn="strong_wolfe"
    )

    def cost() -> Tensor:
        optimiser.zero_grad()
        total = (
            _losses(beliefs, inputs, labels, weights).sum() + penalty / 2 * weights.square().sum()
        )
        total.backward()
        return total.detach()

    optimiser.step(cost)
    return weights.detach()
