"""Following boxes from block to block."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from dycocl.spectrum.bands import Band, occupied_band
from dycocl.spectrum.recording import Recording
from dycocl.spectrum.segmentation import PAUSE_CELLS, Box
from dycocl.spectrum.transform import CELL_ROWS

MOST_TRACKS = 256
_PAUSE_CYCLES = 800  # the longest pause within one transmission, in units of 1 / bandwidth
_HANG_S = (0.1, 2.5)  # the pause that ends a track, at least and at most
_LEVEL_STEP = 20.0  # a greater jump in power is another transmitter
_SMALL_STEP = 4.0  # the same, where the band or a pause also speaks against it
_WIDTH_STEP = 8.0  # a greater change of width is suspect too
_DRIFT = 0.2  # of the width; less than lies between two channels
_RESUME_LIKENESS = 0.78
_PLATEAU_LIKENESS = 0.7
_GUEST_SNR = 1.5  # anything fainter on a plateau may be the plateau's own rounded top
_STALE = 1.1  # the band is measured again when the energy has grown by this
_MOST_REPLACED = 64


@dataclass(eq=False)
class Track:
    id: int
    start: int  # cells since the stream began
    stop: int
    energy: NDArray[np.float64]  # [bins]: power above the floor, summed over its cells
    band: Band
    recent: Band  # of its last box
    power: float  # lately, while on
    noise: float  # power in each bin beneath it
    heard: int = 0  # the cell up to which it was seen, or may have been drowned
    on_cells: int = 0  # without its pauses
    age: int = 0  # blocks
    total: float = 0  # of `energy`
    banded: float = 0  # the same, when `band` was last measured
    plateau: bool = False
    hosted: float = 0  # for a plateau: the energy of the boxes that stood on it
    artefact: bool = False  # a by-product of a stronger track
    doubted: int = 0  # the cell at which an artefact last came back, and is to be judged afresh
    announced: bool = False
    replaces: list[int] = field(default_factory=list)
    strangers: set[int] = field(default_factory=set)  # older ids that do not take turns with it
    recording: Recording = field(default_factory=Recording)

    @property
    def mean_power(self) -> float:
        return self.total / self.on_cells

    @property
    def longest_pause(self) -> float:
        """In cells: the narrower a signal is, the slower."""
        return _PAUSE_CYCLES * 2 / (CELL_ROWS * self.band.width)

    def add(self, box: Box) -> None:
        self.energy[box.first_bin : box.first_bin + len(box.energy)] += box.energy
        self.total += float(box.energy.sum())
        if self.artefact and box.start - self.stop >= PAUSE_CELLS:
            self.doubted = box.start
        if box.stop > self.stop:
            self.recent = box.band
            self.on_cells += box.stop - max(box.start, self.stop)
        if box.power > self.power / 2:
            self.noise = box.noise
        self.start, self.stop = min(self.start, box.start), max(self.stop, box.stop)
        self.heard = max(self.heard, box.stop)

    def absorb(self, other: "Track") -> None:
        weak, strong = sorted((self, other), key=lambda track: track.mean_power)
        # The edges of a much weaker part are mostly those of the noise.
        timed = (weak, strong) if strong.mean_power < _LEVEL_STEP * weak.mean_power else (strong,)
        self.start, self.stop = min(t.start for t in timed), max(t.stop for t in timed)
        self.on_cells = max(track.on_cells for track in timed)
        self.heard = max(self.heard, other.heard)
        self.power, self.noise = strong.power, strong.noise
        self.energy += other.energy
        self.total += other.total
        self.measure_band()
        self.supersede(other)

    def supersede(self, other: "Track") -> None:
        """Answer for whatever has been announced of the other."""
        replaced = self.replaces + other.replaces + [other.id] * other.announced
        self.replaces = replaced[-_MOST_REPLACED:]
        other.replaces, other.announced = [], False

    def measure_band(self) -> None:
        self.band, self.banded = occupied_band(self.energy), self.total

    def drifts_to(self, box: Box) -> bool:
        """Whether the box takes over, right beside it, at the moment that it stops."""
        gap = -box.band.overlap(self.recent)
        return (
            abs(box.start - self.stop) <= 1
            and gap < _DRIFT * min(box.band.width, self.recent.width)
            and 1 / _SMALL_STEP < box.power / self.power < _SMALL_STEP
        )

    def continues_with(self, box: Box) -> bool:
        pause = box.start - self.stop
        step = box.power / self.power
        change = max(step, 1 / step)
        if not (box.band.coincides(self.band) or box.band.coincides(self.recent)):
            return False
        if pause < PAUSE_CELLS:
            is_wider = box.band.width > _WIDTH_STEP * self.band.width
            is_within = box.stop <= self.stop + 1
            most = _SMALL_STEP if is_wider else _LEVEL_STEP
            is_onset = self.stop - self.start == 1  # the first moment of what follows
            return (step < most or is_onset) and (step > 1 / _LEVEL_STEP or is_within)
        # After a pause, it may be another transmitter on the same frequency.
        likeness = max(box.band.likeness(self.band), box.band.likeness(self.recent))
        is_same_line = abs(box.first_bin + box.energy.argmax() - self.energy.argmax()) <= 1
        if (likeness > _RESUME_LIKENESS or is_same_line) and change < _SMALL_STEP:
            return True
        fits = self.band.width / _WIDTH_STEP < box.band.width < 2 * self.band.width
        return pause < self.longest_pause and fits and change < _LEVEL_STEP


class Tracker:
    def __init__(self, size: int, cell_s: float) -> None:
        self.tracks: list[Track] = []
        self.overlooked = 0  # boxes that found no room for a track
        self._size = size
        self._least_hang, self._most_hang = (seconds / cell_s for seconds in _HANG_S)
        self._next_id = 0

    def has_ended(self, track: Track, cell: int) -> bool:
        return cell - track.heard >= min(
            max(track.longest_pause, self._least_hang), self._most_hang
        )

    def update(self, boxes: list[Box], plateau: Box | None) -> None:
        """Take the boxes of the next block."""
        self._lower_plateaus(boxes, plateau)
        powers: dict[Track, float] = {}
        for box in sorted(boxes, key=lambda box: (box.start, -box.power)):
            for track, part in self._assign(box):
                track.add(part)
                powers[track] = max(powers.get(track, 0), part.power)
        for track, power in powers.items():
            track.power = max(power, (track.power * power) ** 0.5)
            if track.total > _STALE * track.banded:
                track.measure_band()
        if plateau:
            self._follow_plateau(plateau, boxes)
        for track in self.tracks:
            track.age += 1

    def _assign(self, box: Box) -> list[tuple[Track, Box]]:
        near = [
            track
            for track in self.tracks
            if not track.plateau
            and (
                track.band.overlap(box.band) > 0 or track.recent.overlap(box.band) > -box.band.width
            )
        ]
        near = [track for track in near if not self.has_ended(track, box.start)]
        owners = [t for t in near if t.continues_with(box)] or [t for t in near if t.drifts_to(box)]
        for track in near:
            is_drowned = track.band.overlap(box.band) > 0 and box.power > track.power
            if is_drowned and box.start <= track.heard + 1:
                track.heard = max(track.heard, box.stop)
        if owners:
            return _share(box, owners)
        if len(self.tracks) < MOST_TRACKS:
            return [(self._open(box), box)]
        self.overlooked += 1
        return []

    def _open(self, box: Box) -> Track:
        energy, band = np.zeros(self._size), box.band
        track = Track(self._next_id, box.start, box.start, energy, band, band, box.power, box.noise)
        self._next_id += 1
        self.tracks.append(track)
        return track

    def _follow_plateau(self, box: Box, boxes: list[Box]) -> None:
        """A wide signal that outlasts the floor's memory turns into a plateau, and runs on."""
        known = [t for t in self.tracks if t.plateau and t.band.overlap(box.band) > 0]
        faded = [
            track
            for track in self.tracks
            if track.start < box.start
            and track.power < _SMALL_STEP * box.power
            and _is_alike(track, box)
        ]
        track = next(iter(known + faded), None) or self._open(box)
        track.plateau = True
        track.add(box)
        track.measure_band()
        track.hosted += sum(
            guest.energy.sum()
            for guest in boxes
            if guest.band.overlap(box.band) > 0
            and guest.power > _GUEST_SNR * guest.noise * guest.band.width
        )

    def _lower_plateaus(self, boxes: list[Box], plateau: Box | None) -> None:
        """A plateau that stops shows the floor beneath it, and so proves to be a signal."""
        for track in self.tracks:
            if track.plateau and not (plateau and _is_alike(track, plateau)):
                track.plateau = not any(_is_alike(track, box) for box in boxes)
                track.hosted *= track.plateau


def _is_alike(track: Track, box: Box) -> bool:
    return (
        box.start - track.stop < PAUSE_CELLS and track.band.likeness(box.band) > _PLATEAU_LIKENESS
    )


def _share(box: Box, owners: list[Track]) -> list[tuple[Track, Box]]:
    """Divide a box among the tracks that it spans, so that one poor block cannot join them."""
    apart: list[Track] = []
    for track in sorted(owners, key=lambda track: -track.band.likeness(box.band)):
        if not any(track.band.coincides(other.band) for other in apart):
            apart.append(track)
    if len(apart) == 1:
        return [(apart[0], box)]
    apart.sort(key=lambda track: track.band.low)
    cuts = [round((a.band.high + b.band.low) / 2) for a, b in pairwise(apart)]
    cuts = np.clip(cuts, box.first_bin, box.first_bin + len(box.energy)).tolist()
    parts = np.split(box.energy, [cut - box.first_bin for cut in cuts])
    return [
        (track, replace(box, first_bin=first, energy=part, band=track.band, power=track.power))
        for track, first, part in zip(apart, [box.first_bin, *cuts], parts, strict=True)
    ]
