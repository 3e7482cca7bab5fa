"""From a path and the user's options to a Capture."""

import math
import os
from collections.abc import Iterator
from pathlib import Path

from dycocl.captures import raw, sigmf_pair
from dycocl.captures.capture import Capture, Extent
from dycocl.captures.formats import SampleFormat
from dycocl.captures.layout import Layout
from dycocl.errors import CaptureError
from dycocl.tuning import Tuning

NOTES = (".txt", ".md", ".csv", ".yaml", ".png", ".jpg", ".pdf", ".db", ".ini")


def open_capture(
    path: str | os.PathLike[str],
    *,
    sample_rate_hz: float | None = None,
    centre_hz: float | None = None,
    sample_format: str | None = None,
) -> Capture:
    """Open a SigMF pair, by either file or their stem, or a raw file.

    The arguments override what the file says. A CaptureError's message starts with the path.
    """
    try:
        layout = _read_layout(Path(path))
        stored, rate_hz = require_format_and_rate(
            sample_format or layout.sample_format,
            layout.sample_rate_hz if sample_rate_hz is None else sample_rate_hz,
        )
        extents = tuple(_extents(layout, stored.bytes_per_sample, rate_hz, centre_hz))
        if not extents:
            raise CaptureError("holds no samples")
    except CaptureError as error:
        raise CaptureError(f"{path}: {error}") from error
    except OSError as error:
        raise CaptureError(f"{path}: {error.strerror}") from error
    return Capture(layout.data_path, stored, extents)


def list_captures(folder: Path) -> list[Path]:
    """The folder's own files in order of name, without notes or hidden ones; a SigMF pair once."""
    files = sorted(
        path for path in folder.glob("[!.]*") if path.is_file() and path.suffix.lower() not in NOTES
    )
    return [path for path in files if sigmf_pair.find_metadata(path) in (None, path)]


def require_format_and_rate(
    sample_format: str | None, sample_rate_hz: float | None
) -> tuple[SampleFormat, float]:
    """Check the two things without which bytes are not samples, and ask for those missing."""
    if sample_format is None and sample_rate_hz is None:
        raise CaptureError(
            "the sample format and rate are not known; give --format (cu8, cs8, cs16, cf32)"
            " and --rate"
        )
    if sample_format is None:
        raise CaptureError("the sample format is not known; give --format (cu8, cs8, cs16, cf32)")
    if sample_rate_hz is None:
        raise CaptureError("the sample rate is not known; give --rate")
    if not 0 < sample_rate_hz < math.inf:
        raise CaptureError(f"{sample_rate_hz:g} is not a sample rate; give a positive --rate")
    return SampleFormat.named(sample_format), float(sample_rate_hz)


def _read_layout(path: Path) -> Layout:
    if meta_path := sigmf_pair.find_metadata(path):
        return sigmf_pair.read_layout(meta_path)
    return raw.read_layout(path)


def _extents(
    layout: Layout, bytes_per_sample: int, sample_rate_hz: float, centre_hz: float | None
) -> Iterator[Extent]:
    """Place each segment in the data file, as far as the file goes."""
    data_end = layout.data_path.stat().st_size - layout.trailing_bytes
    header_bytes = 0
    for segment, following in zip(layout.segments, (*layout.segments[1:], None), strict=True):
        header_bytes += segment.header_bytes
        byte_start = header_bytes + segment.sample_start * bytes_per_sample
        count = (data_end - byte_start) // bytes_per_sample
        if following:
            count = min(count, following.sample_start - segment.sample_start)
        if count > 0:
            centre = segment.centre_hz if centre_hz is None else centre_hz
            yield Extent(byte_start, count, Tuning(sample_rate_hz, centre, segment.utc))
