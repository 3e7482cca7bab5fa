"""Finding, in a recording that is mostly idle, the signal that its owner means."""

import heapq
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dycocl.captures import Capture
from dycocl.captures.region import Interval, Region
from dycocl.classes import CARRIER, NOISE, UNKNOWN
from dycocl.model.taught import Signature
from dycocl.recognition.band_monitor import BandMonitor
from dycocl.recognition.likeness import distance
from dycocl.recognition.record import Record
from dycocl.recognition.scanning import scan_capture

MOST_CANDIDATES = 32  # the strongest emissions in a region
MOST_TAKEN = 4
LEAST_SHARE = 0.1  # of the strongest's energy; anything weaker is a scrap, an image or a spur
LEAST_UNKNOWN_SNR_DB = 6.0


class Example(NamedTuple):
    record: Record
    signature: Signature


class Choice(NamedTuple):
    taken: list[Example]  # the strongest signal and its repeats; empty if there is no signal
    left: list[Record]  # strong signals of other kinds
    busy: list[range]  # the samples of every signal in the recording


def find_examples(
    capture: Capture, regions: Sequence[Region], monitor: BandMonitor
) -> list[Choice]:
    """One choice for each region, from one pass over the recording."""
    candidates: list[list[Example]] = [[] for _ in regions]
    busy = []
    for record in _signals(capture, monitor):
        busy.append(range(record.sample_start, record.sample_start + record.sample_count))
        for region, found in zip(regions, candidates, strict=True):
            has_room = len(found) < MOST_CANDIDATES
            is_contender = has_room or _energy(record) > _energy(found[-1].record)
            if is_contender and _lies_in(record, region):
                found.append(Example(record, monitor.recogniser.signature_of(record.id)))
                found[:] = heapq.nlargest(MOST_CANDIDATES, found, lambda each: _energy(each.record))
    return [_choose(found, busy) for found in candidates]


def _signals(capture: Capture, monitor: BandMonitor) -> Iterator[Record]:
    """An example is measured once and then used for good, so it gets all of its frames."""
    with monitor.recogniser.namer.thoroughly():
        yield from filter(is_signal, scan_capture(capture, monitor))


def _choose(strongest_first: list[Example], busy: list[range]) -> Choice:
    choice = Choice([], [], busy)
    for example in strongest_first:
        best = strongest_first[0]
        if _energy(example.record) < LEAST_SHARE * _energy(best.record):
            break
        if example is not best and distance(example.signature, best.signature) >= 1:
            choice.left.append(example.record)
        elif len(choice.taken) < MOST_TAKEN:
            choice.taken.append(example)
    return choice


def is_signal(record: Record) -> bool:
    """A bare carrier has nothing to learn but its frequency."""
    if record.modulation == UNKNOWN:
        return (record.snr_db or 0) >= LEAST_UNKNOWN_SNR_DB
    return record.modulation not in (CARRIER, NOISE)


def _energy(record: Record) -> float:
    return record.duration_s * 10 ** (record.power_dbfs / 10)


def _lies_in(record: Record, region: Region) -> bool:
    centres = [record.offset_hz] + ([] if record.freq_hz is None else [record.freq_hz])
    half = record.bandwidth_hz / 2
    in_band = any(_coincide(region.band_hz, (centre - half, centre + half)) for centre in centres)
    return in_band and _coincide(region.time_s, (record.time_s, record.time_s + record.duration_s))


def _coincide(one: Interval, other: Interval) -> bool:
    """Whether half of the shorter lies within the longer."""
    overlap = min(one[1], other[1]) - max(one[0], other[0])
    return overlap >= min(one[1] - one[0], other[1] - other[0]) / 2
