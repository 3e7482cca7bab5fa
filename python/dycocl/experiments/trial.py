"""The settings of one trial: a network, its share of the data, and how it is trained."""

import math
from typing import Any, Literal, TypeVar

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from dycocl.settings import Settings
from dycocl.training.recipe import Finetuning, Pretraining


class TrialPretraining(Pretraining):
    steps: NonNegativeInt = 0
    epochs: NonNegativeFloat = 0  # added to the steps


class TrialFinetuning(Finetuning):
    steps: NonNegativeInt = 0
    epochs: NonNegativeFloat = 0


class Trial(Settings):
    network: str = "paper"  # a size, a baseline, or a shipped model
    sizes: dict[str, Any] = Field(default_factory=dict)  # changes to a size's configuration
    ablations: tuple[str, ...] = ()
    width: PositiveFloat = 1.0  # of a baseline, over the published one

    lowest_snr_db: float = -100
    frames_per_cell: PositiveInt | None = None  # the most that are used of one class at one SNR
    # Training, validation and test. With none, all but the shots are the test.
    split: tuple[PositiveFloat, PositiveFloat, PositiveFloat] | None = (0.6, 0.2, 0.2)
    shots: NonNegativeInt | None = None  # labels per class per SNR; with none, all are labelled
    unlabelled: Literal["training", "replica"] = "training"

    pretraining: TrialPretraining | None = None
    finetuning: TrialFinetuning | None = None  # with none, the features stay fixed under a probe
    curve_points: NonNegativeInt = 0  # how often fine-tuning is scored on the validation part

    @model_validator(mode="after")
    def _check(self) -> "Trial":
        if any(
            not (stage.steps or stage.epochs)
            for stage in (self.pretraining, self.finetuning)
            if stage
        ):
            raise ValueError("a stage needs steps or epochs; to leave it out, make it null")
        if self.finetuning and (self.shots == 0 or not (self.shots or self.split)):
            raise ValueError("finetuning needs at least one shot")
        if self.pretraining and self.unlabelled == "training" and not self.split:
            raise ValueError("pretraining needs a split, or unlabelled: replica")
        return self


AnyStage = TypeVar("AnyStage", TrialPretraining, TrialFinetuning)


def in_steps(stage: AnyStage, frame_count: int) -> AnyStage:
    steps = stage.steps + math.ceil(stage.epochs * frame_count / stage.batch_size)
    return stage.model_copy(update={"steps": steps, "epochs": 0})
