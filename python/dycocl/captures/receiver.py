"""Keep a radio running: tune it, step it through a range, and reopen it when it drops out."""

import itertools
import math
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from typing import Protocol

import numpy as np

from dycocl.captures.piece import Piece
from dycocl.errors import CaptureError
from dycocl.schedule import Schedule
from dycocl.tuning import Tuning

SILENCE_LIMIT_S = 5.0  # a radio that sends nothing for this long has dropped out
LAG_LIMIT_S = 3.0  # reopening a radio that is this far behind empties the queues on the way
RETRY_S = 1.0
TRANSFER_SAMPLES = 131_072  # an RTL-SDR or HackRF hands over this many at a time
CLOCK_TOLERANCE = 5e-4  # well above the error of a cheap radio's crystal


class Radio(Protocol):
    """An open receiver. Every fault is a CaptureError."""

    def tune(self, centre_hz: float | None) -> Tuning:
        """Ask for a centre, or with None leave it alone. Returns what the radio will deliver."""

    def read(self) -> Piece:
        """The next samples, with a tuning if some were lost just before them."""

    def close(self) -> None: ...


class Receiver:
    """An endless stream from a radio, in which every sample carries its true tuning."""

    can_wait = False

    def __init__(
        self, open_radio: Callable[[], Radio], schedule: Schedule, notify: Callable[[str], None]
    ) -> None:
        """`notify` is given a line for the user whenever the radio drops out or returns."""
        self._open_radio = open_radio
        self._schedule = schedule
        self._notify = notify
        self._centres_hz = itertools.cycle(schedule.centres_hz)

    def pieces(self) -> Generator[Piece, None, None]:
        """Raises CaptureError if the radio never delivers. Once it has, it is retried for ever.

        An empty piece with a tuning marks a break as soon as it is known.
        """
        tuning: Tuning | None = None
        dropped = False
        while True:
            try:
                with closing(self._open_radio()) as radio:
                    for piece in self._listen(radio):
                        if dropped:
                            self._notify("the radio is back")
                        tuning, dropped = piece.tuning or tuning, False
                        yield piece
            except CaptureError as error:
                if tuning is None:
                    raise
                if not dropped:
                    self._notify(f"{error}; retrying")
                    yield _break(tuning)
                dropped = True
                time.sleep(RETRY_S)

    def _listen(self, radio: Radio) -> Iterator[Piece]:
        schedule = self._schedule
        dwell_s = schedule.dwell_s if len(schedule.centres_hz) > 1 else math.inf
        tuning = radio.tune(next(self._centres_hz))
        settled_s = time.monotonic() + schedule.settle_s
        radio.read()  # the time that a radio takes to start is not backlog
        clock = _SampleClock(tuning.sample_rate_hz)
        # The first samples may be at an earlier user's rate, which makes them seem newer.
        doubtful = TRANSFER_SAMPLES
        while doubtful > 0:
            count = len(radio.read().samples)
            if clock.time_of_first(count) >= settled_s:
                doubtful -= count
        while True:
            yield from _dwell(radio, clock, tuning, settled_s, dwell_s)
            tuning = radio.tune(next(self._centres_hz))
            settled_s = time.monotonic() + schedule.settle_s
            yield _break(tuning)


class _SampleClock:
    """Tells when samples were taken, however long they have queued since.

    Radios do not mark where in the stream a retune took effect, and the queues on the way can
    hold seconds. But samples are made at a known rate, so any time that passes without its
    share of samples is backlog.
    """

    def __init__(self, sample_rate_hz: float) -> None:
        self._sample_rate_hz = sample_rate_hz
        self.restart()

    def restart(self) -> None:
        self._arrival_s = time.monotonic()
        self._lag_s = 0.0

    def time_of_first(self, count: int) -> float:
        """When the first of `count` samples that have just arrived was taken (monotonic)."""
        now_s, duration_s = time.monotonic(), count / self._sample_rate_hz
        elapsed_s = (now_s - self._arrival_s) * (1 - CLOCK_TOLERANCE)
        self._arrival_s, self._lag_s = now_s, max(0.0, self._lag_s + elapsed_s - duration_s)
        if self._lag_s > LAG_LIMIT_S:
            raise CaptureError(
                f"the radio's samples are {self._lag_s:.0f} s late (a lower --rate may help)"
            )
        return now_s - self._lag_s - duration_s


def _dwell(
    radio: Radio, clock: _SampleClock, tuning: Tuning, settled_s: float, dwell_s: float
) -> Iterator[Piece]:
    """Pass on `dwell_s` of samples, leaving out those taken before the time `settled_s`."""
    heard_s = 0.0
    while heard_s < dwell_s:
        samples, after_loss = radio.read()
        if after_loss and heard_s:  # lost time is not backlog; while settling, assume the worst
            clock.restart()
        taken_s = clock.time_of_first(len(samples))
        if heard_s and not after_loss:
            yield Piece(samples)
        elif heard_s or taken_s >= settled_s:
            utc = datetime.now(timezone.utc) - timedelta(seconds=time.monotonic() - taken_s)
            yield Piece(samples, replace(tuning, utc=utc))
        else:
            continue
        heard_s += len(samples) / tuning.sample_rate_hz


def _break(tuning: Tuning) -> Piece:
    return Piece(np.empty(0, np.complex64), tuning)
