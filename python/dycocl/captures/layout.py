"""What a container says about its samples, before options override it."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path


@dataclass(frozen=True)
class Segment:
    """An unbroken run of samples at one tuning. It lasts until the next one starts."""

    sample_start: int = 0
    header_bytes: int = 0  # stored just before its first sample
    centre_hz: float | None = None
    utc: datetime | None = None


@dataclass(frozen=True)
class Layout:
    """None stands for whatever the container does not say."""

    data_path: Path
    sample_format: str | None = None
    sample_rate_hz: float | None = None
    segments: tuple[Segment, ...] = (Segment(),)  # in order, from sample 0
    trailing_bytes: int = 0
