"""GNU Radio blocks that name the modulation of radio signals."""

from importlib import import_module
from typing import Any

__all__ = ["band_view", "capture_source", "classifier", "emission_sink", "monitor", "priors"]


def __getattr__(name: str) -> Any:
    """Import a block on first use, so that a flowgraph without Qt blocks needs no Qt."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"._{name}", __name__), name)
