"""From a data set's name or file to its frames."""

import tempfile

import numpy as np
import torch

from dycocl.experiments.dataset import DataSet
from dycocl.experiments.radioml import load_radioml
from dycocl.simulation.generated import MANNER_2018, REPLICA, Generated

# Each with the frames per class and SNR of the set that it stands in for.
GENERATED = {"replica": (REPLICA, 1000), "manner-2018": (MANNER_2018, 4096)}


def open_data(name_or_path: str, frames_per_cell: int | None = None) -> DataSet:
    if name_or_path in GENERATED:
        generated, usual_count = GENERATED[name_or_path]
        return _generate(name_or_path, generated, frames_per_cell or usual_count)
    data = load_radioml(name_or_path)
    return data.at_most(frames_per_cell, seed=0) if frames_per_cell else data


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
