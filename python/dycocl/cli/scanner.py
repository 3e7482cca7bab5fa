"""What `scan` does with one file, in whichever process it is given to."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from dycocl.cli.parallel import Advance
from dycocl.errors import DycoclError, ModelError
from dycocl.recognition.record import Record
from dycocl.units import format_hz

if TYPE_CHECKING:
    from dycocl.captures import Capture, Piece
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


@dataclass
class Scanner:
    """Turns a path into events. Only a fault that every file would meet is raised."""

    read: Callable[[str], "Capture"]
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

    def _scan(self, path: str, advance: Advance) -> Iterator[Event]:
        from dycocl.captures.annotator import Annotator

        capture = self.read(path)
        annotator = Annotator(capture) if self.annotate else None

        from dycocl.recognition.scanning import scan_capture
        from dycocl.report.chapter import Chapter

        monitor, chapter = self._monitor, None
        if self.chapter_count:
            chapter = Chapter(monitor.recogniser.name.frame_length, self.chapter_count)

        def observe(piece: "Piece") -> None:
            share = len(piece.samples) / capture.sample_count
            self._share_done += share
            advance(share)
            if chapter:
                chapter.feed(piece)

        began = Began(path, format_hz(capture.sample_rate_hz).replace("Hz", "S/s"))
        yield began
        self._warnings.clear()
        for record in scan_capture(_Observed(capture, observe), monitor):
            if annotator:
                annotator.add(record.as_dict())
            if chapter:
                chapter.add(record)
            yield replace(record, file=path, baseband=None)
        yield Ended(began, chapter.as_dict() if chapter else None)
        yield from (Warned(f"{path}: {line}") for line in self._warnings)
        if annotator:
            annotator.save()


class _Observed(NamedTuple):
    """Shows each piece to `observe` on its way, since a pipe cannot be read twice."""

    capture: "Capture"
    observe: Callable[["Piece"], None]

    def pieces(self) -> Iterator["Piece"]:
        for piece in self.capture.pieces():
            self.observe(piece)
            yield piece
