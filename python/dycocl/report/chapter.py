"""One recording's part of the HTML report, gathered while it is scanned."""

import math
from base64 import b64encode
from dataclasses import dataclass, field
from typing import Any

from dycocl.captures import Piece
from dycocl.recognition.record import Record
from dycocl.report.overview import Overview
from dycocl.report.portrait import portrait
from dycocl.report.repeats import EmitterIndex

# What a browser handles with ease: each for a whole page, and the least share of one recording.
COLUMNS = (1 << 16, 256)
EMITTERS = (10_000, 200)
BOXES = (100_000, 2_000)
MOST_COLUMNS = 4096
FULL_CYCLES = 1000  # duration times width; a longer emission makes no better plots
CLEARER_DB = 1.0


@dataclass
class _Emitter:
    count: int = 0
    first_s: float = math.inf
    on_air_s: float = 0.0
    clarity_db: float = -math.inf
    clearest: dict[str, Any] = field(default_factory=dict)  # its record and its portrait


class Chapter:
    """Give it the pieces and the records, with their baseband, of one of `recording_count`."""

    def __init__(self, frame_length: int, recording_count: int = 1) -> None:
        columns, emitters, self._most_boxes = (
            max(whole // recording_count, least) for whole, least in (COLUMNS, EMITTERS, BOXES)
        )
        self._frame_length = frame_length
        self._overview = Overview(min(columns, MOST_COLUMNS))
        self._index = EmitterIndex(emitters)
        self._emitters: dict[int, _Emitter] = {}
        self._boxes: list[tuple[float | None, ...]] = []
        self._emission_count = self._sample_count = 0
        self._rate_hz = 0.0  # of the first piece
        self._centre_hz: float | None = None

    def feed(self, piece: Piece) -> None:
        if tuning := piece.tuning:
            self._rate_hz = self._rate_hz or tuning.sample_rate_hz
            is_steady = self._sample_count == 0 or tuning.centre_hz == self._centre_hz
            self._centre_hz = tuning.centre_hz if is_steady else None
        self._sample_count += len(piece.samples)
        self._overview.feed(piece.samples)

    def add(self, record: Record) -> None:
        self._emission_count += 1
        if (number := self._index.number_of(record)) is None:
            return
        emitter = self._emitters.setdefault(number, _Emitter())
        emitter.count += 1
        emitter.first_s = min(emitter.first_s, record.time_s)
        emitter.on_air_s += record.duration_s
        if (clarity_db := _clarity_db(record)) > emitter.clarity_db + CLEARER_DB:
            emitter.clarity_db = clarity_db
            emitter.clearest = record.as_dict() | portrait(record, self._frame_length)
        if len(self._boxes) < self._most_boxes:
            place = (record.time_s, record.duration_s, record.offset_hz, record.bandwidth_hz)
            self._boxes.append((number, *place, record.freq_hz, record.snr_db, record.confidence))

    def as_dict(self) -> dict[str, Any]:
        """What the page's script reads."""
        return {
            "rate_hz": self._rate_hz,
            "centre_hz": self._centre_hz,  # None also where it changes
            "duration_s": self._sample_count / self._rate_hz,
            "picture": f"data:image/png;base64,{b64encode(self._overview.png()).decode()}",
            "picture_s": self._overview.sample_span / self._rate_hz,
            "emission_count": self._emission_count,
            "emitters": [
                each.clearest
                | {"count": each.count, "first_s": each.first_s, "on_air_s": each.on_air_s}
                for each in self._emitters.values()
            ],
            "boxes": self._boxes,
        }


def _clarity_db(record: Record) -> float:
    """Strong and whole emissions make the best plots."""
    cycles = min(record.duration_s * record.bandwidth_hz, FULL_CYCLES)
    return (record.snr_db or 0) + 10 * math.log10(1 + cycles)
