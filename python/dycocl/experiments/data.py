"""From a data set's name or file to the frames that a trial trains and is tested on."""

import hashlib
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from dycocl.errors import DataError
from dycocl.experiments.dataset import DataSet
from dycocl.experiments.radioml import load_radioml
from dycocl.experiments.trial import Trial
from dycocl.simulation.generated import MANNER_2018, REPLICA, Generated
from dycocl.simulation.simulator import Batch

# Each with the frames per class and SNR of the set that it stands in for.
GENERATED = {"replica": (REPLICA, 1000), "manner-2018": (MANNER_2018, 4096)}
PASS_SAMPLES = {"cpu": 1 << 15, "cuda": 1 << 20}


def open_data(name_or_path: str, frames_per_cell: int | None = None) -> DataSet:
    if name_or_path in GENERATED:
        generated, usual_count = GENERATED[name_or_path]
        return _generate(name_or_path, generated, frames_per_cell or usual_count)
    data = load_radioml(name_or_path)
    return data.at_most(frames_per_cell, seed=0) if frames_per_cell else data


def fingerprint(data: DataSet) -> str:
    """Changes with the rows and their labels, and with the samples of a few frames."""
    sampled = data.frames(np.linspace(0, len(data) - 1, 64))
    parts = (data.stored_rows, data.labels, data.snr_db, sampled, np.array(data.classes))
    return hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()


class Parts(NamedTuple):
    unlabelled: DataSet
    labelled: DataSet
    validation: DataSet
    test: DataSet


def divide(data: DataSet, trial: Trial, seed: int) -> Parts:
    """The same seed gives every network the same parts, so that their scores can be paired."""
    data = data.subset(data.snr_db >= trial.lowest_snr_db)
    if trial.split is None:
        shots, rest = held_back_shots(data, trial.shots or 0, seed)
        return Parts(shots, shots, shots, rest)
    training, validation, test = data.split(trial.split, seed)
    labelled = training if trial.shots is None else training.draw_shots(trial.shots, seed)[0]
    return Parts(training, labelled, validation, test)


def held_back_shots(data: DataSet, shots: int, seed: int) -> tuple[DataSet, DataSet]:
    """The shots, and the rest, which must leave something of every class at every SNR."""
    drawn, rest = data.draw_shots(shots, seed)
    if not rest or len(rest.cells()) < len(data.cells()):
        raise DataError(f"{shots} shots leave no frame of {data.name} to test on; draw fewer")
    return drawn, rest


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


def _generate(name: str, generated: Generated, frames_per_cell: int) -> DataSet:
    cells = torch.cartesian_prod(
        torch.arange(len(generated.classes)), torch.tensor(generated.snrs_db)
    )
    labels, snr_db = cells.repeat_interleave(frames_per_cell, dim=0).unbind(1)
    # On disk, since the larger set takes 21 GB.
    with tempfile.TemporaryFile() as file:
        generator = torch.Generator().manual_seed(0)
        for rows in torch.arange(len(labels)).split((1 << 20) // generated.frame_length):
            file.write(generated.generate(labels[rows], snr_db[rows], generator).numpy().tobytes())
        file.flush()
        frames = np.memmap(file, np.complex64, "r", shape=(len(labels), generated.frame_length))
    return DataSet.from_arrays(name, generated.classes, frames, labels, snr_db)
