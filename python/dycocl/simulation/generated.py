"""Generated data sets, in which each frame has a class and one of a few SNR labels."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from dycocl.simulation import manner2018, replica
from dycocl.simulation.draw import Draw
from dycocl.simulation.simulator import Batch


@dataclass(frozen=True)
class Generated:
    classes: tuple[str, ...]
    snrs_db: tuple[int, ...]
    frame_length: int
    # Class indices [N] and SNR labels [N] to complex64 frames [N, frame_length].
    generate: Callable[[Tensor, Tensor, torch.Generator], Tensor]

    def within(self, lowest_db: float, highest_db: float) -> "Generated":
        return replace(self, snrs_db=tuple(s for s in self.snrs_db if lowest_db <= s <= highest_db))

    def __call__(self, count: int, generator: torch.Generator) -> Batch:
        """Fresh frames, of equally likely classes and labels."""
        draw = Draw(generator, count, self.frame_length)
        labels = draw.integers(len(self.classes)).flatten()
        return Batch(self.generate(labels, draw.choice(self.snrs_db).flatten(), generator), labels)


REPLICA = Generated(replica.CLASSES, replica.SNRS_DB, replica.FRAME_LENGTH, replica.generate)
MANNER_2018 = Generated(
    manner2018.CLASSES, manner2018.SNRS_DB, manner2018.FRAME_LENGTH, manner2018.generate
)
