"""Training batches that depend only on a seed and a step, so that a run can resume exactly."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch

from dycocl.simulation.simulator import Batch, Simulator

# Samples simulated in one go: enough to hide Python's overhead; on a CPU, few enough to cache.
CHUNK_SAMPLES = {"cpu": 1 << 20, "cuda": 1 << 26}


def derive_seed(*path: int) -> int:
    return int(np.random.SeedSequence(path).generate_state(1)[0])


@dataclass(frozen=True)
class SimulatedBatches:
    """An endless stream of fresh frames."""

    simulator: Simulator
    batch_size: int
    seed: int
    device: torch.device

    def starting_at(self, step: int) -> Iterator[Batch]:
        chunk_frames = CHUNK_SAMPLES[self.device.type] // self.simulator.frame_length
        chunk_steps = max(1, chunk_frames // self.batch_size)
        first_chunk, done = divmod(step, chunk_steps)
        batches = itertools.chain.from_iterable(
            self._chunk(number, chunk_steps) for number in itertools.count(first_chunk)
        )
        return itertools.islice(batches, done, None)

    def _chunk(self, number: int, steps: int) -> Iterator[Batch]:
        generator = torch.Generator(self.device).manual_seed(derive_seed(self.seed, number))
        frames, labels = self.simulator(steps * self.batch_size, generator)
        return map(Batch, frames.split(self.batch_size), labels.split(self.batch_size))
