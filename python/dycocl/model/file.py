"""The model file: one safetensors file whose metadata describes the network in it."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import safetensors.torch
import torch
from pydantic import Field, JsonValue, PositiveFloat, ValidationError
from safetensors import SafetensorError
from torch import nn

from dycocl.errors import ModelError
from dycocl.files import write_atomically
from dycocl.model.config import NetworkConfig
from dycocl.model.network import Network
from dycocl.model.projector import Projector
from dycocl.model.taught import Taught
from dycocl.settings import Settings, explain

DESCRIPTION_KEY = "dycocl"
CHECKSUM_KEY = "sha256"
SHIPPED_FOLDER = Path(__file__).parents[1] / "weights"
SHIPPED_FRAME_LENGTHS = (128, 1024)


class Calibration(Settings):
    temperature: PositiveFloat = 1.0  # divides the sharpened log-probabilities
    # The chance that each class must reach for noise to be called by its name only rarely.
    noise_guards: dict[str, float] = Field(default_factory=dict)


class Description(Settings):
    """Everything in a model file but the weights."""

    format_version: Literal[1] = 1
    network: NetworkConfig
    classes: tuple[str, ...] = Field(min_length=2)  # in the order of the network's outputs
    calibration: Calibration = Calibration()
    taught: Taught = Field(default_factory=dict)
    recipe: dict[str, JsonValue] = Field(default_factory=dict)
    validation: dict[str, float] = Field(default_factory=dict)  # on held-out training data


@dataclass(frozen=True)
class Model:
    description: Description
    network: Network
    projector: Projector

    @classmethod
    def untrained(cls, description: Description) -> "Model":
        network = Network(description.network, len(description.classes))
        return cls(description, network, Projector(network))

    @property
    def modules(self) -> nn.Module:
        """Everything that has weights, under the names that the file uses."""
        return nn.ModuleDict({"network": self.network, "projector": self.projector})


def shipped_model(frame_length: int) -> Path:
    if frame_length not in SHIPPED_FRAME_LENGTHS:
        lengths = " and ".join(map(str, SHIPPED_FRAME_LENGTHS))
        raise ModelError(f"the shipped models take frames of {lengths}, not {frame_length}")
    return SHIPPED_FOLDER / f"compact-{frame_length}.safetensors"


def save_model(model: Model, path: Path) -> None:
    """Whatever happens, `path` holds either its old content or the whole model."""
    weights = {name: value.cpu().contiguous() for name, value in model.modules.state_dict().items()}
    metadata = {
        DESCRIPTION_KEY: model.description.model_dump_json(),
        CHECKSUM_KEY: _checksum(weights),
    }
    try:
        write_atomically(path, safetensors.torch.save(weights, metadata))
    except OSError as error:
        raise ModelError(f"{path}: cannot be written: {error.strerror}") from error


def load_model(path: Path) -> Model:
    """Read a model onto the CPU, ready for inference. Nothing is unpickled."""
    if not path.is_file():
        raise ModelError(f"{path}: no such model file")
    try:
        with safetensors.safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            description = Description.model_validate_json(metadata[DESCRIPTION_KEY])
            weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, OSError) as error:
        raise ModelError(f"{path}: damaged, or not a model file ({error})") from error
    except KeyError as error:
        raise ModelError(f"{path}: a safetensors file, but not a gr-dycocl model") from error
    except ValidationError as error:
        raise ModelError(f"{path}: damaged, or from a newer release ({explain(error)})") from error

    # On the meta device the sizes cost no memory until the weights have confirmed them.
    with torch.device("meta"):
        model = Model.untrained(description)
    if _layout(model.modules.state_dict()) != _layout(weights):
        raise ModelError(f"{path}: its weights do not fit the network that it describes")
    if _checksum(weights) != metadata.get(CHECKSUM_KEY):
        raise ModelError(f"{path}: damaged (its weights do not match their checksum)")
    model.modules.eval().load_state_dict(weights, assign=True)
    return model


def _layout(weights: dict[str, torch.Tensor]) -> dict[str, tuple[torch.Size, torch.dtype]]:
    return {name: (value.shape, value.dtype) for name, value in weights.items()}


def _checksum(weights: dict[str, torch.Tensor]) -> str:
    digest = hashlib.sha256()
    for name in sorted(weights):
        digest.update(weights[name].numpy().tobytes())
    return digest.hexdigest()
