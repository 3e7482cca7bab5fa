"""The model file: one safetensors file whose metadata describes the network in it."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from textwrap import shorten
from typing import Annotated, Literal

import safetensors.torch
import torch
from pydantic import (
    BeforeValidator,
    Field,
    JsonValue,
    PositiveFloat,
    ValidationError,
    WrapValidator,
)
from safetensors import SafetensorError
from torch import nn

from dycocl.errors import ModelError
from dycocl.files import write_atomically
from dycocl.model.config import NetworkConfig
from dycocl.model.limits import MOST_CLASSES, bounded_network, bounded_taught, check_file_size
from dycocl.model.network import Network
from dycocl.model.projector import Projector
from dycocl.model.taught import Taught
from dycocl.settings import Settings, explain

DESCRIPTION_KEY = "dycocl"
CHECKSUM_KEY = "sha256"
LENGTH_BYTES = 8  # a safetensors file opens with its header's length, then the header, in JSON
LFS_POINTER = b"version https://git-lfs"
MOST_LISTED_FAULTS = 10
LONGEST_REASON = 300  # characters


class Calibration(Settings):
    temperature: PositiveFloat = 1.0  # divides the sharpened log-probabilities
    # The chance that each class must reach for noise to be called by its name only rarely.
    noise_guards: dict[str, float] = Field(default_factory=dict)

    def probabilities(self, scores: torch.Tensor) -> torch.Tensor:
        """From sharpened log-probabilities [..., classes]."""
        return (scores / self.temperature).softmax(-1)


class Description(Settings):
    """Everything in a model file but the weights."""

    format_version: Literal[1] = 1
    network: Annotated[NetworkConfig, WrapValidator(bounded_network)]
    # In the order of the network's outputs.
    classes: tuple[str, ...] = Field(min_length=2, max_length=MOST_CLASSES)
    calibration: Calibration = Calibration()
    taught: Annotated[Taught, BeforeValidator(bounded_taught)] = Field(default_factory=dict)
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


def save_model(model: Model, path: Path) -> None:
    """Whatever happens, `path` holds either its old content or the whole model."""
    weights = {name: value.cpu().contiguous() for name, value in model.modules.state_dict().items()}
    metadata = {
        DESCRIPTION_KEY: model.description.model_dump_json(),
        CHECKSUM_KEY: checksum(weights),
    }
    content = safetensors.torch.save(weights, metadata)
    try:
        # What could not be read again must not replace what can.
        check_file_size(_header_bytes(content), len(content))
        _read_description(metadata)
        write_atomically(path, content)
    except ModelError as error:
        raise ModelError(f"{path}: not written: {error}") from error
    except OSError as error:
        raise ModelError(f"{path}: cannot be written: {error.strerror}") from error


def load_model(path: Path) -> Model:
    """Read a model onto the CPU, ready for inference. Nothing is unpickled."""
    try:
        _check_head(path)
        with safetensors.safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            description = _read_description(metadata)
            weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        return _assemble(description, weights, metadata.get(CHECKSUM_KEY))
    except ModelError as error:
        raise ModelError(f"{path}: {error}") from error
    except OSError as error:
        raise ModelError(f"{path}: cannot be read: {error.strerror or error}") from error
    except (SafetensorError, RuntimeError) as error:  # PyTorch's, for sizes that make no sense
        raise ModelError(f"{path}: damaged ({shorten(str(error), LONGEST_REASON)})") from error


def _check_head(path: Path) -> None:
    if not path.is_file():
        raise ModelError("no such model file")
    with path.open("rb") as file:
        head = file.read(len(LFS_POINTER))
    if head == LFS_POINTER:
        raise ModelError("a Git LFS pointer, not the model itself; fetch that with `git lfs pull`")
    if head[LENGTH_BYTES : LENGTH_BYTES + 1] != b"{":
        raise ModelError("not a model file; a failed download may be empty, or a web page")
    check_file_size(_header_bytes(head), path.stat().st_size)


def _header_bytes(content: bytes) -> int:
    return int.from_bytes(content[:LENGTH_BYTES], "little")


def _read_description(metadata: dict[str, str]) -> Description:
    if DESCRIPTION_KEY not in metadata:
        raise ModelError("a safetensors file, but not a gr-dycocl model")
    try:
        return Description.model_validate_json(metadata[DESCRIPTION_KEY])
    except ValidationError as error:
        count = error.error_count()
        reason = explain(error) if count <= MOST_LISTED_FAULTS else f"{count:,} faults"
        raise ModelError(
            f"damaged, or from a newer release ({shorten(reason, LONGEST_REASON)})"
        ) from error


def _assemble(
    description: Description, weights: dict[str, torch.Tensor], recorded: str | None
) -> Model:
    # On the meta device the sizes cost no memory until the weights have confirmed them.
    with torch.device("meta"):
        model = Model.untrained(description)
    if _layout(model.modules.state_dict()) != _layout(weights):
        raise ModelError("its weights do not fit the network that it describes")
    if checksum(weights) != recorded:
        raise ModelError("damaged (its weights do not match their checksum)")
    model.modules.eval().load_state_dict(weights, assign=True)
    if not _gives_numbers(model):
        raise ModelError("its network gives NaN or Inf, as after training that diverged")
    return model


@torch.no_grad()
def _gives_numbers(model: Model) -> bool:
    """One trial frame shows now what would otherwise fail inside a running flowgraph."""
    frame = torch.ones(1, model.network.config.frame_length, dtype=torch.complex64)
    features = model.network.features(frame)
    logits = model.network.classify(features.fused) / model.description.calibration.temperature
    return bool(logits.isfinite().all() and model.projector(features).isfinite().all())


def _layout(weights: dict[str, torch.Tensor]) -> dict[str, tuple[torch.Size, torch.dtype]]:
    return {name: (value.shape, value.dtype) for name, value in weights.items()}


def checksum(weights: dict[str, torch.Tensor]) -> str:
    digest = hashlib.sha256()
    for name in sorted(weights):
        digest.update(weights[name].numpy().tobytes())
    return digest.hexdigest()
