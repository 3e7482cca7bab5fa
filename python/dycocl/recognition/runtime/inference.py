"""A model's pass over a batch, in two parts: signal processing, and then layers."""

from copy import deepcopy
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from dycocl.model.file import Model, checksum
from dycocl.model.network import sharpened_log_probabilities
from dycocl.recognition.runtime.folding import fold_batch_norms
from dycocl.recognition.runtime.preparation import Preparation

Frames = NDArray[np.complex64]
Rows = NDArray[np.float32]


class Runner(Protocol):
    batch_frames: int  # the fewest that keep the device busy

    def __call__(self, frames: Frames, outputs: list[Rows]) -> None:
        """Fill probabilities [N, classes], and embeddings [N, 48] if there is a second output."""


class Inference(nn.Module):
    """`prepare` gives the arguments of `forward`, which can be exported."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.prepare = Preparation.of(model.network.backbone.views)
        self.network = deepcopy(model.network)
        fold_batch_norms(self.network)
        self.projector = deepcopy(model.projector)
        self.calibration = model.description.calibration
        self.frame_length = model.network.config.frame_length
        self.identity = (
            self.network.config,
            self.calibration.temperature,
            checksum(self.state_dict()),
        )
        self.eval().requires_grad_(False)

    def forward(self, priors: Tensor, *views: Tensor) -> tuple[Tensor, Tensor]:
        """Probabilities and embeddings, both zero for a frame of zeros or with NaN or Inf."""
        features = self.network.fuse(priors, self.network.backbone.encode(*views))
        scores = sharpened_log_probabilities(self.network.classify(features.fused).float())
        is_usable = priors[:, 0].sum(1, keepdim=True) > 0  # P4 peaks at 1 in any other frame
        outputs = self.calibration.probabilities(scores), self.projector(features).float()
        probabilities, embeddings = (torch.where(is_usable, each, 0.0) for each in outputs)
        return probabilities, embeddings
