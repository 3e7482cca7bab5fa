"""The record of one emission, as commands print it and blocks publish it."""

from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from dycocl.spectrum import Baseband
else:
    Baseband = object  # the real one brings SciPy, which `--help` should not wait for

Value = str | int | float | None


@dataclass(frozen=True, kw_only=True)
class Record:
    """One emission, named. Numbers are plain Python numbers, and always finite."""

    file: str | None = None
    id: int
    state: Literal["start", "update", "end"]
    sample_start: int
    sample_count: int
    time_s: float
    duration_s: float
    utc: str | None  # ISO 8601, ending in Z
    offset_hz: float
    freq_hz: float | None
    bandwidth_hz: float
    power_dbfs: float
    snr_db: float | None
    symbol_rate_hz: float | None
    modulation: str
    confidence: float
    label: str
    # The evidence, which is not published: the chance of each class, and the samples.
    chances: dict[str, float] = field(default_factory=dict, repr=False, compare=False)
    baseband: Baseband | None = field(default=None, repr=False, compare=False)

    @property
    def centre_hz(self) -> float:
        """`freq_hz`, or `offset_hz` where the receiver's centre is not known."""
        return self.offset_hz if self.freq_hz is None else self.freq_hz

    def as_dict(self) -> dict[str, Value]:
        """The published fields, in order. `file` is left out where there is none."""
        return {name: getattr(self, name) for name in FIELDS if name != "file" or self.file}


FIELDS = tuple(entry.name for entry in fields(Record) if entry.compare)
