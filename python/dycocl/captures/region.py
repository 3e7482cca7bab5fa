"""Parts of a recording, as a user or an annotation marks them."""

import math
from pathlib import Path
from typing import NamedTuple

from dycocl.captures import sigmf_pair
from dycocl.captures.capture import Capture
from dycocl.errors import CaptureError

Interval = tuple[float, float]
EVERYTHING = (-math.inf, math.inf)


class Region(NamedTuple):
    time_s: Interval = EVERYTHING
    band_hz: Interval = EVERYTHING  # absolute, or offsets from the centre


def labelled_regions(path: Path, capture: Capture) -> list[tuple[str, Region]]:
    """The labelled annotations of the recording at `path`; none unless it is SigMF."""
    meta_path = sigmf_pair.find_metadata(path)
    try:
        annotations = sigmf_pair.read_labels(meta_path) if meta_path else []
    except CaptureError as error:
        raise CaptureError(f"{path}: {error}") from error
    regions = []
    for each in annotations:
        count = capture.sample_count if each.sample_count is None else each.sample_count
        start_s = each.sample_start / capture.sample_rate_hz
        low, high = each.freq_lower_edge, each.freq_upper_edge
        band_hz = EVERYTHING if low is None or high is None else (low, high)
        time_s = (start_s, start_s + count / capture.sample_rate_hz)
        regions.append((each.label.strip(), Region(time_s, band_hz)))
    return regions
