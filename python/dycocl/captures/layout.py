"""What a container says about its samples, before options override it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from dycocl.captures.source import Reader, Source


class Container(Enum):
    RAW = "raw I/Q"
    SIGMF = "SigMF"
    WAV = "WAV"
    FILE_META = "GNU Radio file-meta"


class Facts(NamedTuple):
    """What a header, a name or the options say. None stands for whatever they do not."""

    sample_format: str | None = None
    sample_rate_hz: float | None = None
    centre_hz: float | None = None
    utc: datetime | None = None


class Run(NamedTuple):
    """Bytes that are all samples. The source may end before they do."""

    start: int
    size: int
    facts: Facts | None = None  # None where they continue the run before


@dataclass(frozen=True)
class Layout:
    container: Container
    source: Source
    # Finds the runs in order, given the bytes that one sample of every channel takes.
    walk: Callable[[Reader, int], Iterator[Run]]
    stated: Facts  # by the container, of its first sample
    named: Facts  # by the file's name
    channel_count: int = 1
    metadata: Source | None = None  # where it is kept apart from the samples

    @property
    def data_path(self) -> Path:
        return self.source.path


def first_known(*witnesses: Facts) -> Facts:
    """Each fact from the first of them that has it."""
    return Facts._make(
        next((fact for fact in facts if fact is not None), None)
        for facts in zip(*witnesses, strict=True)
    )
