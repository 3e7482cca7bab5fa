"""Training batches that depend only on a seed and a step, so that a run can resume exactly."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import torch
from numpy.typing import NDArray

from dycocl.model.priors import unit_power
from dycocl.simulation.draw import Draw
from dycocl.simulation.simulator import Batch
from dycocl.simulation.waveform import phasor

# Samples drawn in one go: enough to hide Python's overhead; on a CPU, few enough to cache.
CHUNK_SAMPLES = {"cpu": 1 << 20, "cuda": 1 << 23}


class Source(Protocol):
    """Draws labelled frames, on the generator's device."""

    @property
    def frame_length(self) -> int: ...

    def __call__(self, count: int, generator: torch.Generator) -> Batch: ...


class Material(NamedTuple):
    """What a model is made from."""

    classes: tuple[str, ...]
    unlabelled: Source
    labelled: Source
    held_out: Source
    digest: str = ""  # changes with the data, where the recipe does not fix it


class FramePool:
    """A few recorded frames [N, L] of each class, drawn evenly, retuned and with noise added."""

    def __init__(self, by_class: Sequence[NDArray[np.complex64]]) -> None:
        self._frames = unit_power(torch.from_numpy(np.concatenate(by_class)))
        self._counts = torch.tensor([len(frames) for frames in by_class])
        self.frame_length = self._frames.shape[1]

    def __call__(self, count: int, generator: torch.Generator) -> Batch:
        draw = Draw(generator, count, self.frame_length)
        counts = self._counts.to(draw.device)
        labels = draw.integers(len(counts))
        rows = (counts.cumsum(0) - counts)[labels] + draw.integers(counts[labels])
        frames = self._frames[rows.flatten().cpu()].to(draw.device)
        offset = draw.sometimes(0.3, draw.uniform(-0.5, 0.5), draw.uniform(-0.03, 0.03))
        frames = frames * phasor(offset * draw.time + draw.uniform(0, 1))
        return Batch(frames + draw.amplitude_db(-45, -5) * draw.noise(), labels.flatten())


def derive_seed(*path: int) -> int:
    return int(np.random.SeedSequence(path).generate_state(1)[0])


@dataclass(frozen=True)
class Batches:
    """An endless stream from a source."""

    source: Source
    batch_size: int
    seed: int
    device: torch.device

    def starting_at(self, step: int) -> Iterator[Batch]:
        chunk_frames = CHUNK_SAMPLES[self.device.type] // self.source.frame_length
        chunk_steps = max(1, chunk_frames // self.batch_size)
        first_chunk, done = divmod(step, chunk_steps)
        batches = itertools.chain.from_iterable(
            self._chunk(number, chunk_steps) for number in itertools.count(first_chunk)
        )
        return itertools.islice(batches, done, None)

    def _chunk(self, number: int, steps: int) -> Iterator[Batch]:
        generator = torch.Generator(self.device).manual_seed(derive_seed(self.seed, number))
        frames, labels = self.source(steps * self.batch_size, generator)
        return map(Batch, frames.split(self.batch_size), labels.split(self.batch_size))
