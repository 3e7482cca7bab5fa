"""A data set's frames as batches on a device."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from dycocl.experiments.dataset import DataSet
from dycocl.simulation.simulator import Batch

PASS_SAMPLES = {"cpu": 1 << 15, "cuda": 1 << 20}


@dataclass(frozen=True)
class Pool:
    """A data set as a source of training batches, drawn with replacement."""

    data: DataSet

    @property
    def frame_length(self) -> int:
        return self.data.frame_length

    def __call__(self, count: int, generator: torch.Generator) -> Batch:
        device = generator.device
        rows = torch.randint(len(self.data), (count,), generator=generator, device=device)
        frames, labels = self.data.frames(rows.cpu()), self.data.labels[rows.cpu().numpy()]
        return Batch(torch.from_numpy(frames).to(device), torch.from_numpy(labels).to(device))


@torch.no_grad()
def over_frames(
    function: Callable[[Tensor], Tensor], data: DataSet, device: torch.device
) -> Tensor:
    """`function` of every frame, on the CPU, reading only a few frames at a time."""
    size = max(1, PASS_SAMPLES[device.type] // data.frame_length)
    passes = np.split(np.arange(len(data)), range(size, len(data), size))
    return torch.cat(
        [function(torch.from_numpy(data.frames(rows)).to(device)).cpu() for rows in passes]
    )
