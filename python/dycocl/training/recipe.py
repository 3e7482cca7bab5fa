"""The YAML recipe that says how a model is made. The defaults are the papers' settings."""

from pathlib import Path
from typing import Literal

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_serializer,
    model_validator,
)

from dycocl.errors import RecipeError
from dycocl.files import user_path
from dycocl.model.config import SIZES, NetworkConfig
from dycocl.model.limits import LONGEST_FRAME
from dycocl.settings import Settings, explain
from dycocl.simulation.generated import REPLICA
from dycocl.training.yaml_file import read_yaml


class Stage(Settings):
    steps: NonNegativeInt
    batch_size: int = Field(default=256, ge=2)
    optimiser: Literal["adamw", "muon"] = "adamw"
    learning_rate: PositiveFloat = 1e-3
    weight_decay: NonNegativeFloat = 0.01
    warm_up: float = Field(default=0.1, ge=0, lt=1)  # share of the steps


class Pretraining(Stage):
    learning_rate: PositiveFloat = 3e-4
    weight_decay: NonNegativeFloat = 0.05
    method: Literal["dyco", "moco", "halves"] = "dyco"
    temperature: PositiveFloat = 0.2
    key_momentum: float = Field(0.99, ge=0, le=1)  # at the start; it rises to 1
    consistency_weight: NonNegativeFloat = 0.6
    radius: PositiveFloat = 0.0265  # over the frame's norm: the paper's 0.3 at 128 samples
    power_iterations: PositiveInt = 1
    projector_width: PositiveInt = 512
    projection_width: PositiveInt = 128


class Finetuning(Stage):
    backbone_rate_ratio: NonNegativeFloat = 0.1
    augment: bool = True
    fuzzy_form: Literal["plain", "adaptive", "entropy", "l2", "released"] = "plain"
    fuzzy_top_k: int = Field(3, ge=2)
    fuzzy_share: NonNegativeFloat = 0.01  # of the cross-entropy, on the first batch


class Embedding(Stage):
    steps: NonNegativeInt = 200
    optimiser: Literal["adamw", "muon"] = "muon"
    learning_rate: PositiveFloat = 6e-3


class Recipe(Settings):
    size: Literal["paper", "compact"]
    frame_length: int = Field(gt=0, le=LONGEST_FRAME)
    seed: int = Field(default=0, ge=0, lt=1 << 63)
    data: Literal["simulator", "replica"] = "simulator"
    captures: Path | None = None  # a folder to learn from, instead of the simulator's classes
    start_from_shipped: bool = False
    start_from: Path | None = None  # a model of this size and these classes, to train further
    snr_db: tuple[float, float] = (2.0, 36.0)
    pretraining: Pretraining
    finetuning: Finetuning
    embedding: Embedding = Embedding()
    calibration_frames: int = Field(50_000, ge=500)

    @property
    def network(self) -> NetworkConfig:
        return SIZES[self.size](self.frame_length)

    @field_serializer("captures", "start_from")
    def _last_name(self, path: Path | None) -> str | None:
        """A model file holds its recipe and may be shared, so it gets no whole path."""
        return path.name if path else None

    @model_validator(mode="after")
    def _check(self) -> "Recipe":
        if self.snr_db[0] > self.snr_db[1]:
            raise ValueError("snr_db must be [lowest, highest]")
        if self.start_from_shipped and self.size != "compact":
            raise ValueError("start_from_shipped needs size: compact")
        if self.data == "replica" and (self.captures or self.frame_length != 128):
            raise ValueError("data: replica needs frame_length: 128, and no captures")
        if self.data == "replica" and not REPLICA.within(*self.snr_db).snrs_db:
            raise ValueError("snr_db holds none of the replica's labels, -20 to 18 in steps of 2")
        if self.start_from_shipped and self.start_from:
            raise ValueError("give start_from or start_from_shipped, not both")
        _ = self.network  # refuses a frame length that the size cannot divide
        return self


def load_recipe(path: Path) -> Recipe:
    """Relative paths count from the recipe's own folder."""
    content = read_yaml(path)
    for key in {"captures", "start_from"} & content.keys():
        if not (isinstance(content[key], str) and content[key].isprintable()):
            raise RecipeError(f"{path}: {key} needs a path; put an unusual one in single quotes")
        content[key] = path.parent / user_path(content[key])
    try:
        return Recipe.model_validate(content)
    except ValidationError as error:
        raise RecipeError(f"{path}: {explain(error)}") from error
