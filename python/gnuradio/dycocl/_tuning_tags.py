"""Following a stream's rate, frequency and time through its tags and a block's settings."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta, timezone
from functools import partial
from typing import Any

import pmt
from gnuradio import gr
from gnuradio.dycocl._streams import SEGMENT, Samples

from dycocl.spectrum.detector import GREATEST_HZ, LEAST_RATE_HZ
from dycocl.tuning import EARLIEST_UTC, LATEST_UTC, Tuning

# A time tag that agrees with the count of samples this well marks no gap.
CLOCK_TOLERANCE = timedelta(milliseconds=1)


class TuningTags:
    """Settings override tags: a rate of 0 and a frequency of None mean "follow the tags".

    The setters may be called from any thread.
    """

    def __init__(
        self, sample_rate: float, centre_freq: float | None, complain: Callable[[str], None]
    ) -> None:
        self.set_sample_rate(sample_rate)
        self.set_centre_freq(centre_freq)
        self._complain = complain
        self._tagged: dict[str, Any] = {}
        self.tuning: Tuning | None = None  # of the run that `split` gave last
        self._count = self._tuned_at = 0  # in samples; unlike offsets, they outlast a restart

    def set_sample_rate(self, sample_rate: float) -> None:
        if sample_rate != 0 and not LEAST_RATE_HZ <= sample_rate <= GREATEST_HZ:
            raise ValueError(f"sample_rate must be in Hz, or 0 to follow tags, not {sample_rate}")
        self._rate = float(sample_rate)

    def set_centre_freq(self, centre_freq: float | None) -> None:
        if centre_freq is not None and not abs(centre_freq) <= GREATEST_HZ:
            raise ValueError(f"centre_freq must be in Hz, or None, not {centre_freq}")
        self._centre = None if centre_freq is None else float(centre_freq)

    def split(
        self, samples: Samples, start: int, tags: Sequence[gr.tag_t]
    ) -> Iterator[Tuning | Samples]:
        """The stream's next samples [n] in runs, with each new tuning ahead of its first sample.

        `start` is the first sample's offset, as `tags` count. No tuning comes before a rate does.
        """
        by_offset: dict[int, list[gr.tag_t]] = {start: []}
        for tag in sorted(tags, key=lambda tag: tag.offset):
            by_offset.setdefault(tag.offset, []).append(tag)
        done = 0
        for offset, together in by_offset.items():
            if is_break := any(pmt.eq(tag.key, pmt.intern(SEGMENT)) for tag in together):
                self._tagged.clear()  # nothing carries over from a recording's last segment
            for tag in together:
                self._read(tag)
            index = offset - start
            if tuning := self._retuned(self._count + index, is_break):
                if index:
                    yield samples[done:index]
                self.tuning, self._tuned_at, done = tuning, self._count + index, index
                yield tuning
        self._count += len(samples)
        yield samples[done:]

    def _read(self, tag: gr.tag_t) -> None:
        for key, read in _READERS.items():
            try:
                if pmt.eq(tag.key, pmt.intern(key)):  # not as text: a key may be any bytes
                    self._tagged[key] = read(pmt.to_python(tag.value))
            except (TypeError, ValueError, OverflowError, OSError):
                self._complain(f"ignored a malformed {key} tag at sample {tag.offset}")

    def _retuned(self, count: int, is_break: bool) -> Tuning | None:
        rate = self._rate or self._tagged.get("rx_rate")
        if not rate:
            return None
        centre = self._tagged.get("rx_freq") if self._centre is None else self._centre
        old, utc = self.tuning, self._tagged.pop("rx_time", None)
        if old is None or is_break:
            return Tuning(rate, centre, utc)
        elapsed = timedelta(seconds=(count - self._tuned_at) / old.sample_rate_hz)
        counted = old.utc and old.utc + elapsed
        clock_jumped = utc and (not counted or abs(utc - counted) > CLOCK_TOLERANCE)
        if clock_jumped or (rate, centre) != (old.sample_rate_hz, old.centre_hz):
            return Tuning(rate, centre, utc or counted)
        return None


def _hertz(value: float, least: float = -GREATEST_HZ) -> float:
    if type(value) not in (int, float) or not least <= value <= GREATEST_HZ:
        raise ValueError(value)
    return float(value)


def _time(value: tuple[int, float]) -> datetime | None:
    seconds, fraction = value
    time = datetime.fromtimestamp(seconds, timezone.utc) + timedelta(seconds=fraction)
    return time if EARLIEST_UTC <= time < LATEST_UTC else None


_READERS: dict[str, Callable[[Any], Any]] = {
    "rx_freq": _hertz,
    "rx_rate": partial(_hertz, least=LEAST_RATE_HZ),
    "rx_time": _time,
}
