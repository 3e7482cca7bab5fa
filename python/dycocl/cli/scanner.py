"""What `scan` does with one file, in whichever process it is given to."""

import gc
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from dycocl.cli.options import OpenCapture
from dycocl.cli.parallel import Advance
from dycocl.errors import CaptureError, DycoclError, ModelError
from dycocl.recognition.record import Record

if TYPE_CHECKING:
    from dycocl.captures import Piece
    from dycocl.recognition.band_monitor import BandMonitor


class Began(NamedTuple):
    path: str
    description: str  # the values used, and where they came from


class Ended(NamedTuple):
    began: Began
    chapter: dict[str, Any] | None  # for the HTML report


class Warned(NamedTuple):
    line: str


class Failed(NamedTuple):
    line: str


Event = Began | Record | Ended | Warned | Failed


def is_folder(argument: str) -> bool:
    """pathlib would take "" for the current folder, and raise for a name that is too long."""
    return argument != "-" and os.path.isdir(argument)  # noqa: PTH112


@contextmanager
def _loading() -> Iterator[None]:
    """PyTorch's objects all stay, so a search for garbage only slows the start and the end."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@dataclass
class Scanner:
    """Turns a path into events. Only a fault that every file would meet is raised."""

    read: OpenCapture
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
        with _loading():
            from dycocl.recognition.band_monitor import BandMonitor

            return BandMonitor(
                model=self.model,
                device=self.device,
                keep_baseband=bool(self.chapter_count),
                warn=self._warnings.append,
            )

    def _scan(self, path: str, advance: Advance) -> Iterator[Event]:
        from dycocl.captures.annotator import Annotator

        if is_folder(path):
            raise CaptureError(f"{path}: holds no recordings")
        capture = self.read(path)
        annotator = Annotator(capture) if self.annotate else None

        monitor, chapter = self._monitor, None

        from dycocl.recognition.scanning import scan_pieces

        if self.chapter_count:
            from dycocl.report.chapter import Chapter

            chapter = Chapter(monitor.recogniser.namer.frame_length, self.chapter_count)

        def observed_pieces() -> Iterator["Piece"]:
            """The report shares the monitor's pieces, since a pipe cannot be read twice."""
            for piece in capture.pieces():
                yield piece
                if chapter:
                    chapter.feed(piece)
                share = len(piece.samples) / (capture.known_sample_count or math.inf)
                self._share_done += share
                advance(share)

        began = Began(path, capture.describe())
        yield began
        self._warnings.clear()
        for record in scan_pieces(observed_pieces(), monitor, wait=capture.is_standard_input):
            if annotator:
                annotator.add(record.as_dict())
            if chapter:
                chapter.add(record)
            yield replace(record, file=path, baseband=None)
        yield Ended(began, chapter.as_dict() if chapter else None)
        yield from (Warned(f"{path}: {line}") for line in self._warnings)
        if annotator:
            annotator.save()
