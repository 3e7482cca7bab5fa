"""What a receiver was set to while it took some samples."""

from dataclasses import dataclass
from datetime import datetime, timezone

# No real clock reads this late, and adding a stream's length to one that does could overflow.
LATEST_UTC = datetime(3000, 1, 1, tzinfo=timezone.utc)


@dataclass(frozen=True)
class Tuning:
    """Holds from one sample onwards, until the next retune."""

    sample_rate_hz: float
    centre_hz: float | None = None
    utc: datetime | None = None  # of that first sample; aware of its time zone
