"""Running a band monitor over a recording."""

from collections.abc import Iterable, Iterator

from dycocl.captures import Capture, Piece
from dycocl.errors import CaptureError
from dycocl.recognition.band_monitor import BandMonitor
from dycocl.recognition.record import Record


def scan_capture(capture: Capture, monitor: BandMonitor, wait: bool = True) -> Iterator[Record]:
    """Each emission as it ends, in bounded memory. The monitor is reset first.

    It is faster without `wait`, but the latest records are then held until more samples come. That
    suits a file, and not a pipe.
    """
    return scan_pieces(capture.pieces(), monitor, wait)


def scan_pieces(pieces: Iterable[Piece], monitor: BandMonitor, wait: bool) -> Iterator[Record]:
    """As `scan_capture`, for a caller that has its own use for the pieces too."""
    monitor.reset()
    try:
        for piece in pieces:
            if piece.tuning:
                yield from monitor.retune(piece.tuning)
            yield from monitor.process(piece.samples, wait)
    except CaptureError:  # what precedes the damage is still good
        yield from monitor.flush()
        raise
    yield from monitor.flush()
