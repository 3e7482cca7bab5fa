"""What `scan` does with one file, in whichever process it is given to."""

import math
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from dycocl.cli.parallel import Advance
from dycocl.errors import CaptureError, DycoclError, ModelError
from dycocl.recognition.record import Record
from dycocl.units import format_hz

if TYPE_CHECKING:
    from dycocl.captures import Capture, Piece
    from dycocl.captures.annotator import Annotator
    from dycocl.captures.pipe import Pipe
    from dycocl.recognition.band_monitor import BandMonitor

STANDARD_INPUT = "-"


class Began(NamedTuple):
    path: str
    description: str


class Ended(NamedTuple):
    began: Began
    chapter: dict[str, Any] | None  # for the HTML report


class Warned(NamedTuple):
    line: str


class Failed(NamedTuple):
    line: str


Event = Began | Record | Ended | Warned | Failed


@dataclass
class Scanner:
    """Turns a path into events. Only a fault that every file would meet is raised."""

    sample_rate_hz: float | None
    centre_hz: float | None
    sample_format: str | None
    model: str
    device: str
    annotate: bool
    chapter_count: int  # the recordings that share a report; 0 without one
    _warnings: list[str] = field(default_factory=list, init=False)
    _share_done: float = field(default=0.0, init=False)

    def __call__(self, path: str, advance: Advance) -> Iterator[Event]:
        self._share_done = 0.0
        try:
            yield from self._scan(path, advance)
        except ModelError:
            raise
        except DycoclError as error:
            yield Failed(str(error))
        advance(1 - self._share_done)

    @cached_property
    def _monitor(self) -> "BandMonitor":
        """Made only once a file has opened, so that a mistyped name is answered at once."""
        from dycocl.recognition.band_monitor import BandMonitor

        return BandMonitor(
            model=self.model,
            device=self.device,
            keep_baseband=bool(self.chapter_count),
            warn=self._warnings.append,
        )

    def _open(self, path: str) -> tuple["Capture | _StandardInput", "Annotator | None"]:
        from dycocl.captures import open_capture
        from dycocl.captures.annotator import Annotator
        from dycocl.captures.pipe import Pipe
        from dycocl.captures.sidecar import best_description

        if path == STANDARD_INPUT:
            if self.annotate:
                raise CaptureError("standard input cannot be annotated; save it to a file first")
            pipe = Pipe(sys.stdin.buffer, self.sample_format, self.sample_rate_hz, self.centre_hz)
            return _StandardInput(pipe, pipe.tuning.sample_rate_hz), None
        if os.path.isdir(path):  # noqa: PTH112 - pathlib's raises for a name that is too long
            raise CaptureError(f"{path}: holds no recordings")
        described = best_description(path)
        capture = open_capture(
            described,
            sample_rate_hz=self.sample_rate_hz,
            centre_hz=self.centre_hz,
            sample_format=self.sample_format,
        )
        return capture, Annotator(described, capture) if self.annotate else None

    def _scan(self, path: str, advance: Advance) -> Iterator[Event]:
        capture, annotator = self._open(path)

        from dycocl.recognition.scanning import scan_capture
        from dycocl.report.chapter import Chapter

        monitor, chapter, sample_count = self._monitor, None, capture.sample_count
        if self.chapter_count:
            chapter = Chapter(monitor.recogniser.name.frame_length, self.chapter_count)

        def observed_pieces() -> Iterator["Piece"]:
            """The report shares the monitor's pieces, since a pipe cannot be read twice."""
            for piece in capture.pieces():
                yield piece
                if chapter:
                    chapter.feed(piece)
                share = len(piece.samples) / sample_count
                self._share_done += share
                advance(share)

        began = Began(path, format_hz(capture.sample_rate_hz).replace("Hz", "S/s"))
        yield began
        self._warnings.clear()
        observed = cast("Capture", SimpleNamespace(pieces=observed_pieces))
        for record in scan_capture(observed, monitor):
            if annotator:
                annotator.add(record.as_dict())
            if chapter:
                chapter.add(record)
            yield replace(record, file=path, baseband=None)
        yield Ended(began, chapter.as_dict() if chapter else None)
        yield from (Warned(f"{path}: {line}") for line in self._warnings)
        if annotator:
            annotator.save()


class _StandardInput(NamedTuple):
    """A pipe as a recording, which is to say that the clock does not tell when it was made."""

    pipe: "Pipe"
    sample_rate_hz: float
    sample_count: float = math.inf

    def pieces(self) -> Iterator["Piece"]:
        for piece in self.pipe.pieces():
            yield piece._replace(tuning=piece.tuning and self.pipe.tuning)
