"""What a receiver was set to while it took some samples."""

from dataclasses import dataclass
from datetime import datetime, timezone

EARLIEST_UTC = datetime(2000, 1, 1, tzinfo=timezone.utc)  # a clock that reads less was never set
# No real clock reads this late, and adding a stream's length to one that does could overflow.
LATEST_UTC = datetime(3000, 1, 1, tzinfo=timezone.utc)


@dataclass(frozen=True)
class Tuning:
    """Holds from one sample onwards, until the next retune."""

    sample_rate_hz: float
    centre_hz: float | None = None
    utc: datetime | None = None  # of that first sample; aware of its time zone


def format_utc(utc: datetime) -> str:
    """ISO 8601 to the microsecond, as records and SigMF have it. `utc` must be in UTC."""
    return utc.strftime("%Y-%m-%dT%H:%M:%S.%fZ")
