"""Batched inference, with the model resident on its device."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from itertools import pairwise
from os import PathLike
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn.utils import fuse_conv_bn_eval

from dycocl.errors import ModelError
from dycocl.files import user_path
from dycocl.model.device import prepare_device
from dycocl.model.file import load_model, shipped_model
from dycocl.model.network import Network, sharpened_log_probabilities
from dycocl.model.taught import EMBEDDING_WIDTH
from dycocl.recognition.cores import core_count, core_pool
from dycocl.recognition.isolation import without_neighbours

DEFAULT_FRAME_LENGTH = 1024
# Samples in one pass: enough to hide the cost of each call; on a CPU, few enough to stay in cache.
PASS_SAMPLES = {"cpu": 1 << 17, "cuda": 1 << 22}
LEAST_SHARED_SAMPLES = 1 << 15  # fewer are not worth a second pass


class Reading(NamedTuple):
    probabilities: NDArray[np.float32]  # [N, classes]
    embeddings: NDArray[np.float32]  # [N, 48]


class Engine:
    """Calibrated class probabilities for frames.

    `model` is a model file, or "" for the shipped one. `frame_length`, where given, must be the
    model's own.
    """

    def __init__(
        self, model: str | PathLike[str] = "", device: str = "auto", frame_length: int | None = None
    ) -> None:
        shipped_length = DEFAULT_FRAME_LENGTH if frame_length is None else frame_length
        path = user_path(model) if model else shipped_model(shipped_length)
        self.path = path if model else None  # None for a shipped model
        self.model = loaded = load_model(path)
        self.classes = loaded.description.classes
        self.frame_length = loaded.description.network.frame_length
        if frame_length not in (None, self.frame_length):
            raise ModelError(f"{path} takes frames of {self.frame_length}, not {frame_length}")
        self.device = prepare_device(device)
        is_cpu = self.device.type == "cpu"
        self._passes = core_count() if is_cpu else 1
        self._map: Callable[..., Iterator[None]] = core_pool().map if is_cpu else map
        pass_frames = max(1, PASS_SAMPLES[self.device.type] // self.frame_length)
        self.batch_frames = self._passes * pass_frames  # the fewest that keep the device busy
        self.calibration = loaded.description.calibration
        self._network = _fold_batch_norms(deepcopy(loaded.network)).to(self.device)
        self._projector = deepcopy(loaded.projector).to(self.device)

    def probabilities(self, frames: NDArray[np.complex64]) -> NDArray[np.float32]:
        """Frames [N, frame_length] to probabilities [N, classes].

        A frame that is all zeros, or holds NaN or Inf, is no evidence: its row is all zeros.
        """
        return self._in_batches(frames, len(self.classes))

    def read(self, frames: NDArray[np.complex64]) -> Reading:
        """The same, and the frames' embeddings."""
        rows = self._in_batches(frames, len(self.classes) + EMBEDDING_WIDTH)
        return Reading(rows[:, : len(self.classes)], rows[:, len(self.classes) :])

    def _in_batches(self, frames: NDArray[np.complex64], columns: int) -> NDArray[np.float32]:
        result = np.empty((len(frames), columns), np.float32)
        share = max(-(-len(frames) // self._passes), LEAST_SHARED_SAMPLES // self.frame_length)
        size = max(1, min(share, self.batch_frames // self._passes))

        def fill(start: int) -> None:
            part = frames[start : start + size]
            result[start : start + size] = self._run(part, columns)[: len(part)].cpu()

        list(self._map(fill, range(0, len(frames), size)))
        return result

    @torch.inference_mode()
    def _run(self, frames: NDArray[np.complex64], columns: int) -> torch.Tensor:
        """Each row holds probabilities, then an embedding if there are columns for it."""
        padded = np.empty((_usual_batch_size(len(frames)), self.frame_length), np.complex64)
        padded[: len(frames)], padded[len(frames) :] = frames, 0
        batch = torch.from_numpy(padded).to(self.device)
        peak = torch.view_as_real(batch).abs().amax((1, 2))
        unusable = ~(peak.isfinite() & (peak > 0))
        features = self._network.features(without_neighbours(batch))
        scores = sharpened_log_probabilities(self._network.classify(features.fused))
        rows = (scores / self.calibration.temperature).softmax(-1)
        if columns > len(self.classes):
            rows = torch.cat((rows, self._projector(features)), dim=1)
        return rows.masked_fill_(unusable[:, None], 0)


def _usual_batch_size(count: int) -> int:
    """Round up to one of four sizes an octave, since kernels are compiled for each new shape."""
    step = 1 << max(0, count.bit_length() - 3)
    return -(-count // step) * step


def _fold_batch_norms(network: Network) -> Network:
    for stack in [each for each in network.modules() if isinstance(each, nn.Sequential)]:
        for position, (first, second) in enumerate(pairwise(list(stack))):
            if isinstance(first, nn.Conv2d) and isinstance(second, nn.BatchNorm2d):
                stack[position] = fuse_conv_bn_eval(first, second)
                stack[position + 1] = nn.Identity()
    return network
