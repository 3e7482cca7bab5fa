"""Parts of a recording, as a user or an annotation marks them."""

import math
from typing import NamedTuple

from dycocl.captures import sigmf_pair
from dycocl.captures.capture import Capture, faults_of
from dycocl.captures.layout import Container

Interval = tuple[float, float]
EVERYTHING = (-math.inf, math.inf)


class Region(NamedTuple):
    time_s: Interval = EVERYTHING
    band_hz: Interval = EVERYTHING  # absolute, or offsets from the centre


def labelled_regions(capture: Capture) -> list[tuple[str, Region]]:
    """The recording's labelled annotations; none unless it is SigMF."""
    metadata = capture.layout.metadata
    if capture.container is not Container.SIGMF or not metadata:
        return []
    with faults_of(capture.name):
        annotations = sigmf_pair.read_labels(metadata)
    regions = []
    for each in annotations:
        count = math.inf if each.sample_count is None else each.sample_count
        start_s = each.sample_start / capture.sample_rate_hz
        low, high = each.freq_lower_edge, each.freq_upper_edge
        band_hz = EVERYTHING if low is None or high is None else (low, high)
        time_s = (start_s, start_s + count / capture.sample_rate_hz)
        regions.append((each.label.strip(), Region(time_s, band_hz)))
    return regions
