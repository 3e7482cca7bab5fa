"""Batched inference, with the model resident on its device."""

from os import PathLike
from typing import NamedTuple

import numpy as np
import torch

from dycocl.errors import ModelError
from dycocl.model.device import prepare_device
from dycocl.model.file import Model, load_model
from dycocl.model.shipped import SHIPPED_FOLDER, find_model, shipped_model
from dycocl.model.taught import EMBEDDING_WIDTH
from dycocl.recognition.runtime.inference import Frames, Inference, Rows, Runner

DEFAULT_FRAME_LENGTH = 1024


class Reading(NamedTuple):
    probabilities: Rows  # [N, classes]
    embeddings: Rows  # [N, 48]


class Engine:
    """Calibrated class probabilities for frames.

    `model` is a model file, a shipped model's name, or "" for the usual one. `frame_length`, where
    given, must be the model's own.
    """

    def __init__(
        self, model: str | PathLike[str] = "", device: str = "auto", frame_length: int | None = None
    ) -> None:
        shipped_length = DEFAULT_FRAME_LENGTH if frame_length is None else frame_length
        path = find_model(model) if model else shipped_model(shipped_length)
        self.path = None if path.parent == SHIPPED_FOLDER else path  # a user's own file
        self.model = loaded = load_model(path)
        self.classes = loaded.description.classes
        self.frame_length = loaded.description.network.frame_length
        if frame_length not in (None, self.frame_length):
            raise ModelError(f"{path} takes frames of {self.frame_length}, not {frame_length}")
        self.device = prepare_device(device)
        self.calibration = loaded.description.calibration
        self._run = _runner(loaded, self.device)
        self.batch_frames = self._run.batch_frames  # the fewest that keep the device busy

    def probabilities(self, frames: Frames) -> Rows:
        """Frames [N, frame_length] to probabilities [N, classes].

        A frame that is all zeros, or holds NaN or Inf, is no evidence: its row is all zeros.
        """
        return self._outputs(frames, len(self.classes))[0]

    def read(self, frames: Frames) -> Reading:
        """The same, and the frames' embeddings."""
        return Reading(*self._outputs(frames, len(self.classes), EMBEDDING_WIDTH))

    def _outputs(self, frames: Frames, *widths: int) -> list[Rows]:
        if frames.shape[1:] != (self.frame_length,):
            raise ValueError(f"frames must be [N, {self.frame_length}], not {list(frames.shape)}")
        outputs = [np.empty((len(frames), width), np.float32) for width in widths]
        self._run(frames, outputs)
        return outputs


def _runner(model: Model, device: torch.device) -> Runner:
    if device.type == "cuda":
        from dycocl.recognition.runtime.gpu import GpuRunner

        return GpuRunner(Inference(model), device)
    from dycocl.recognition.runtime.cpu import CpuRunner

    return CpuRunner(Inference(model))
