"""Training a trial. A finished stage's checkpoint is kept, so studies share what they repeat."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from dycocl.errors import DataError
from dycocl.experiments.adaptation import Adapted, feature_reader, model_reader
from dycocl.experiments.curve import CurveTracing
from dycocl.experiments.dataset import DataSet, fingerprint
from dycocl.experiments.feeding import Pool
from dycocl.experiments.networks import build_network
from dycocl.experiments.parts import Parts
from dycocl.experiments.trial import Trial, in_steps
from dycocl.model.classifier import Classifier
from dycocl.model.file import Model
from dycocl.model.priors import unit_power
from dycocl.simulation.generated import REPLICA
from dycocl.training.checkpoint import Checkpoint
from dycocl.training.data import Batches, Source, derive_seed
from dycocl.training.loop import Step, fit
from dycocl.training.objective import Objective
from dycocl.training.pretraining import PRETRAINING_METHODS
from dycocl.training.recipe import Stage

NETWORK_SETTINGS = {"network", "sizes", "ablations", "width"}


class Trained(NamedTuple):
    classifier: Classifier
    encoder: Callable[[Tensor], Tensor]  # frames to the features that a probe would read
    curve: list[float]  # accuracy on the validation part, at even intervals of fine-tuning


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Trainer:
    folder: Path  # for checkpoints
    device: torch.device
    report: Callable[[str, Step], None] = lambda stage, step: None

    def __call__(self, trial: Trial, parts: Parts, seed: int) -> Trained:
        torch.manual_seed(seed)
        network = build_network(trial, parts.test)
        if isinstance(network, Model):
            read = model_reader(network, parts.test, self.device)
            return Trained(Adapted(read, parts.labelled, self.device), read, [])

        network.to(self.device)
        encoder: Callable[[Tensor], Tensor] = partial(_backbone_features, network)
        history = digest(trial.model_dump(include=NETWORK_SETTINGS), seed, self.device.type)
        if trial.pretraining:
            source, source_identity = _unlabelled(trial, parts.unlabelled)
            stage = in_steps(trial.pretraining, len(parts.unlabelled))
            torch.manual_seed(seed)  # so that the stage does not depend on the number of classes
            contrast = PRETRAINING_METHODS[stage.method](network.backbone, stage)
            history = digest(history, stage, source_identity)
            self._fit("pre-training", contrast, stage, source, derive_seed(seed, 0), history)
            encoder = contrast.embed
        network.eval()
        if not trial.finetuning:
            read = feature_reader(encoder, len(parts.test.classes))
            return Trained(Adapted(read, parts.labelled, self.device), encoder, [])

        tuning = in_steps(trial.finetuning, len(parts.labelled))
        tracing = CurveTracing(network, tuning, parts.validation, trial.curve_points)
        history = digest(history, tuning, fingerprint(parts.labelled), trial.curve_points)
        source = Pool(parts.labelled)
        self._fit("fine-tuning", tracing, tuning, source, derive_seed(seed, 1), history)
        return Trained(network, encoder, tracing.curve.tolist())

    def _fit(
        self, name: str, objective: Objective, stage: Stage, source: Source, seed: int, key: str
    ) -> None:
        checkpoint = Checkpoint(self.folder / f"{key}.checkpoint", key)
        batches = Batches(source, stage.batch_size, seed, self.device)
        fit(
            objective,
            stage,
            batches,
            checkpoint.load(),
            checkpoint.save,
            partial(self.report, name),
        )
        objective.eval()


def _backbone_features(network: Classifier, frames: Tensor) -> Tensor:
    return network.backbone(unit_power(frames))


def _unlabelled(trial: Trial, training: DataSet) -> tuple[Source, str]:
    if trial.unlabelled == "training":
        return Pool(training), fingerprint(training)
    if training.frame_length != REPLICA.frame_length:
        raise DataError(f"this study needs frames of {REPLICA.frame_length}, as the replica has")
    return REPLICA, "replica"
