"""What training and the studies need of any network."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from torch import Tensor, nn


class Encoder(nn.Module):
    """Unit-power complex frames [B, L] to features [B, `feature_width`]: what is pre-trained."""

    feature_width: int


class Supervision(NamedTuple):
    logits: Tensor  # [B, heads, classes]
    own_loss: Tensor | float = 0.0  # a term that belongs to the network's published method
    own_share: float = 0.0  # of the whole loss; classification has the rest


class Classifier(nn.Module, ABC):
    """Complex frames [B, L], at any gain, to each head's logits [B, heads, classes]."""

    backbone: Encoder

    @abstractmethod
    def represent(self, frames: Tensor) -> Tensor:
        """The features that the heads read, [B, width]."""

    @abstractmethod
    def classify(self, features: Tensor) -> Tensor: ...

    def forward(self, frames: Tensor) -> Tensor:
        return self.classify(self.represent(frames))

    def supervise(self, frames: Tensor, labels: Tensor, progress: float) -> Supervision:
        """One training pass; `progress` runs from 0 to 1."""
        return Supervision(self(frames))
