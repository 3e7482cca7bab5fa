"""What the training loop needs of a method."""

from abc import ABC, abstractmethod

from torch import Tensor, nn

from dycocl.simulation.simulator import Batch


class Objective(nn.Module, ABC):
    """A loss, and all the state behind it: the checkpoint saves this module."""

    @abstractmethod
    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """The loss, and the share of the batch that was answered rightly."""

    def rate_ratio(self, parameter_name: str) -> float:
        """A parameter's learning rate over the stage's."""
        return 1.0

    def after_step(self, progress: float) -> None:
        """Called after each optimiser step; `progress` runs from 0 to 1."""
