"""How large a model may be. Past these, a file is refused before it costs time or memory."""

from collections.abc import Callable
from itertools import chain
from typing import Any

from dycocl.errors import ModelError
from dycocl.model.config import NetworkConfig

MOST_FILE_MIB = 256  # the paper's model takes 6
MOST_HEADER_MIB = 8  # the description, which holds about 1 KiB for each taught example
MOST_TAUGHT = 10_000  # examples, of all names together
MOST_CLASSES = 1024
LONGEST_FRAME = 1 << 16
MOST_LAYERS = 64  # in any one stack
GREATEST_WIDTH = 4096
GREATEST_SIDE = 128  # of a Gramian field or an attention window, whose cost is its square


def check_file_size(header_bytes: int, file_bytes: int) -> None:
    if file_bytes > MOST_FILE_MIB << 20:
        raise ModelError(f"larger than the {MOST_FILE_MIB} MiB that a model may take")
    if header_bytes > MOST_HEADER_MIB << 20:
        raise ModelError(f"its description and taught signals take over {MOST_HEADER_MIB} MiB")


def bounded_network(value: Any, validate: Callable[[Any], NetworkConfig]) -> NetworkConfig:
    """A pydantic validator. The file's size is no bound, since not every size shows in it."""
    _check("the network's depth", max(_lengths(value), default=0), MOST_LAYERS)
    config = validate(value)
    widths = config.lstm_width, config.fusion_width, config.head_width, config.mlp_ratio
    convolutions = chain(*config.stem, *config.spectral_stem, config.gaf_channels)
    _check("the network's frame length", config.frame_length, LONGEST_FRAME)
    _check("the network's depth", config.depth, MOST_LAYERS)
    _check("the network's width", max(*widths, *convolutions), GREATEST_WIDTH)
    _check("the network's field or window", max(config.gaf_size, config.window), GREATEST_SIDE)
    return config


def bounded_taught(value: Any) -> Any:
    """A pydantic validator, for before the examples are read."""
    _check("the count of taught examples", sum(_lengths(value)), MOST_TAUGHT)
    return value


def _lengths(value: Any) -> list[int]:
    """Of the lists in a dict that is not validated yet, which for a huge one would take long."""
    parts = value.values() if isinstance(value, dict) else ()
    return [len(part) if isinstance(part, list | tuple) else 1 for part in parts]


def _check(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise ModelError(f"{name} is over the limit of {limit:,}")
