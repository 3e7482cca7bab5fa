"""The sizes of a network. One class serves the paper's model and the shipped ones."""

import math
from typing import Literal, NamedTuple

from pydantic import Field, PositiveInt, model_validator

from dycocl.settings import Settings


class Convolution(NamedTuple):
    channels: PositiveInt
    kernel: PositiveInt
    stride: PositiveInt


class NetworkConfig(Settings):
    """The defaults are the paper's model."""

    frame_length: PositiveInt
    activation: Literal["gelu", "relu"] = "gelu"
    stem: tuple[Convolution, Convolution, Convolution] = (
        Convolution(32, 7, 2),
        Convolution(64, 5, 2),
        Convolution(128, 3, 2),
    )
    # With a spectral stem the backbone reads the extra views; without one, I and Q alone.
    spectral_stem: tuple[Convolution, ...] = ()
    depth: PositiveInt = 3
    attention_heads: PositiveInt = 4
    window: PositiveInt = 8  # tokens
    mlp_ratio: PositiveInt = 4
    gaf_size: PositiveInt = 32  # pixels a side
    gaf_channels: tuple[PositiveInt, ...] = (32, 48, 64)
    lstm_width: PositiveInt = 64  # per direction
    lstm_stride: PositiveInt = 4  # values of each prior in one step
    fusion_width: PositiveInt = Field(default=256, le=1 << 16)
    head_width: PositiveInt = 128
    dropout: float = Field(default=0.1, ge=0, lt=1)

    @property
    def width(self) -> int:
        """Channels of a backbone token."""
        return self.stem[-1].channels

    @model_validator(mode="after")
    def _check_divisibility(self) -> "NetworkConfig":
        window_span = self.window * total_stride(self.stem)
        divisors = (window_span, 2 * total_stride(self.spectral_stem), self.gaf_size)
        step = math.lcm(*divisors, self.lstm_stride)
        if self.frame_length % step:
            raise ValueError(f"frame_length must be a multiple of {step}")
        if self.width % self.attention_heads or self.fusion_width % self.attention_heads:
            raise ValueError("attention_heads must divide the stem's and the fusion's width")
        return self


def total_stride(stem: tuple[Convolution, ...]) -> int:
    return math.prod(layer.stride for layer in stem)


def paper(frame_length: int) -> NetworkConfig:
    """The published size."""
    return NetworkConfig(frame_length=frame_length)


def compact(frame_length: int) -> NetworkConfig:
    """The same design with the extra views, sized for a live radio on two CPU cores."""
    sizes: dict[str, object]
    if frame_length <= 256:
        sizes = {
            "stem": ((24, 8, 4), (32, 4, 2), (40, 2, 2)),
            "spectral_stem": ((24, 4, 4), (32, 4, 4)),
            "fusion_width": 48,
            "head_width": 48,
        }
    else:
        sizes = {
            "stem": ((24, 8, 4), (32, 4, 2), (48, 4, 4)),
            "spectral_stem": ((24, 4, 4), (32, 8, 4), (48, 8, 4)),
            "fusion_width": 96,
            "head_width": 64,
        }
    return NetworkConfig.model_validate(
        {
            "frame_length": frame_length,
            "activation": "relu",
            "depth": 1,
            "attention_heads": 2,
            "mlp_ratio": 2,
            "gaf_size": 8,
            "gaf_channels": (8, 16),
            "lstm_width": 8,
            "lstm_stride": frame_length // 4,
            "dropout": 0.0,
            **sizes,
        }
    )


SIZES = {"paper": paper, "compact": compact}
