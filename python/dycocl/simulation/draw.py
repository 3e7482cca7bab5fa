"""Seeded randomness for a batch of waveforms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn import functional


@dataclass(frozen=True)
class Draw:
    """Draws for `rows` waveforms of `length` samples. A parameter is a column, [rows, 1]."""

    generator: torch.Generator
    rows: int
    length: int

    @property
    def device(self) -> torch.device:
        return self.generator.device

    @property
    def time(self) -> Tensor:
        """Sample indices, float [length]."""
        return torch.arange(self.length, dtype=torch.float32, device=self.device)

    @property
    def frequency(self) -> Tensor:
        """The frequency of each DFT bin in cycles per sample, [length]."""
        return torch.fft.fftfreq(self.length, device=self.device)

    def with_rows(self, rows: int) -> "Draw":
        return replace(self, rows=rows)

    def uniform(self, low: float | Tensor, high: float | Tensor, columns: int = 1) -> Tensor:
        unit = torch.rand(self.rows, columns, generator=self.generator, device=self.device)
        return low + (high - low) * unit

    def log_uniform(self, low: float, high: float, columns: int = 1) -> Tensor:
        return self.uniform(math.log(low), math.log(high), columns).exp()

    def amplitude_db(self, low_db: float, high_db: float, columns: int = 1) -> Tensor:
        """An amplitude ratio that is uniform in decibels."""
        return 10 ** (self.uniform(low_db, high_db, columns) / 20)

    def integers(self, count: int | Tensor, columns: int = 1) -> Tensor:
        """Uniform in 0 to `count` - 1."""
        return self.uniform(0, count, columns).long().clamp_max(count - 1)

    def choice(self, values: Sequence[float], columns: int = 1) -> Tensor:
        return torch.tensor(values, device=self.device)[self.integers(len(values), columns)]

    def chance(self, probability: float | Tensor, columns: int = 1) -> Tensor:
        return self.uniform(0, 1, columns) < probability

    def sometimes(
        self, probability: float, value: Tensor, otherwise: Tensor | float = 0.0
    ) -> Tensor:
        """`value` in that share of the rows, and `otherwise` in the rest."""
        return torch.where(self.chance(probability), value, otherwise)

    def sign(self, columns: int = 1) -> Tensor:
        return self.choice((-1.0, 1.0), columns)

    def normal(self, columns: int, dtype: torch.dtype = torch.float32) -> Tensor:
        """Gaussian values of unit power."""
        shape = (self.rows, columns)
        return torch.randn(shape, generator=self.generator, device=self.device, dtype=dtype)

    def noise(self) -> Tensor:
        """Complex white noise of unit power, [rows, length]."""
        return self.normal(self.length, torch.complex64)

    def wander(self, knots: int) -> Tensor:
        """Straight lines between `knots` Gaussian values, [rows, length]."""
        return self.stretch(self.normal(knots))

    def stretch(self, knots: Tensor) -> Tensor:
        """Interpolate [rows, knots] to [rows, length]."""
        line = functional.interpolate(knots[None], self.length, mode="linear", align_corners=True)
        return line[0]
