"""The signal processing ahead of the layers. It has no weights, and nothing after it is complex."""

from typing import NamedTuple

from torch import Tensor

from dycocl.model.priors import physical_priors
from dycocl.recognition.isolation import suspect_neighbours, without_neighbours
from dycocl.tracing import Step


class Preparation(NamedTuple):
    """Neither step branches on the samples, so each can be recorded and replayed."""

    suspect: Step
    describe: Step

    @classmethod
    def of(cls, views: Step) -> "Preparation":
        return cls(suspect_neighbours, lambda frames: (physical_priors(frames), *views(frames)))

    def __call__(self, frames: Tensor) -> tuple[Tensor, ...]:
        """Complex frames [B, L], at any gain, to their priors and views."""
        return self.describe(without_neighbours(*self.suspect(frames)))
