"""Following boxes from block to block."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from dycocl.spectrum.bands import Band, occupied_band
from dycocl.spectrum.extraction import Recording
from dycocl.spectrum.segmentation import Box
from dycocl.spectrum.spectrogram import CELL_ROWS

PAUSE_CYCLES = 800  # the longest pause within one transmission, in units of 1 / bandwidth

_LEVEL_STEP = 20.0  # a greater jump in power is another transmitter
_LEAST_OVERLAP = 0.5  # of the narrower band
_RESUME_CELLS = 3  # after a longer pause, a box must resemble the track to continue it
_RESUME_LIKENESS = 0.65
_RESUME_STEP = 4.0


@dataclass(eq=False)
class Track:
    id: int
    start: int  # cells since the stream began
    stop: int
    energy: NDArray[np.float64]  # [bins]: power above the floor, summed over its cells
    band: Band
    recent: Band  # of its last box
    power: float  # recently, while on
    noise: float  # power in each bin beneath its strongest box
    plateau: bool = False
    hosted: float = 0  # for a plateau: the energy of the boxes that stood on it
    heard: int = 0  # the last cell in which it was seen, or may have been drowned
    age: int = 0  # blocks
    on_cells: int = 0  # without its pauses
    announced: bool = False
    artefact: bool = False  # a by-product of a stronger track
    strangers: set[int] = field(default_factory=set)  # ids that proved not to take turns with it
    replaces: list[int] = field(default_factory=list)
    recording: Recording = field(default_factory=Recording)

    def add(self, box: Box) -> None:
        self.energy[box.first_bin : box.first_bin + len(box.energy)] += box.energy
        if box.stop > self.stop:
            self.recent = box.band
        if box.power > self.power / 2:
            self.noise = box.noise
        self.on_cells += max(box.stop - max(box.start, self.stop), 0)
        self.start, self.stop = min(self.start, box.start), max(self.stop, box.stop)
        self.heard = max(self.heard, box.stop)

    def absorb(self, other: "Track") -> None:
        self.energy += other.energy
        self.start, self.stop = min(self.start, other.start), max(self.stop, other.stop)
        self.heard = max(self.heard, other.heard)
        self.on_cells = max(self.on_cells, other.on_cells)
        self.band = occupied_band(self.energy)
        if other.power > self.power:
            self.power, self.noise = other.power, other.noise
        self.supersede(other)

    def supersede(self, other: "Track") -> None:
        """Answer for whatever has been announced of the other."""
        self.replaces += other.replaces + [other.id] * other.announced
        other.replaces, other.announced = [], False

    def continues_with(self, box: Box) -> bool:
        pause = box.start - self.stop
        step = box.power / self.power
        change = max(step, 1 / step)
        overlap = max(box.band.overlap(self.band), box.band.overlap(self.recent))
        if overlap < _LEAST_OVERLAP * min(box.band.width, self.band.width):
            drifted = box.band.overlap(self.recent) > -min(box.band.width, self.recent.width) / 2
            return drifted and abs(pause) <= 1 and change < _RESUME_STEP
        if pause < _RESUME_CELLS:
            return step < _LEVEL_STEP and (step > 1 / _LEVEL_STEP or box.stop <= self.stop + 1)
        # After a pause, it may be another transmitter on the same frequency.
        likeness = max(box.band.likeness(self.band), box.band.likeness(self.recent))
        same_line = abs(box.first_bin + box.energy.argmax() - self.energy.argmax()) <= 1
        if (likeness > _RESUME_LIKENESS or same_line) and change < _RESUME_STEP:
            return True
        brief = pause * CELL_ROWS / 2 * self.band.width < PAUSE_CYCLES
        inside = overlap > box.band.width / 2 and box.band.width > self.band.width / 8
        return brief and inside and change < _LEVEL_STEP


class Tracker:
    def __init__(self, size: int) -> None:
        self.tracks: list[Track] = []
        self._size = size
        self._next_id = 0

    def update(self, boxes: list[Box], plateau: Box | None) -> None:
        powers: dict[Track, float] = {}
        for box in sorted(boxes, key=lambda box: (box.start, -box.power)):
            near = [
                t
                for t in self.tracks
                if not t.plateau
                and (t.band.overlap(box.band) > 0 or t.recent.overlap(box.band) > -box.band.width)
            ]
            owners = [track for track in near if track.continues_with(box)]
            for track, part in _share(box, owners) if owners else [(self._open(box), box)]:
                track.add(part)
                powers[track] = max(powers.get(track, 0), part.power)
            for track in near:
                if (
                    box.band.overlap(track.band) > 0
                    and box.power > track.power
                    and box.start <= track.heard + 1
                ):
                    track.heard = max(track.heard, box.stop)
        for track, power in powers.items():
            track.band = occupied_band(track.energy)
            track.power = max(power, (track.power * power) ** 0.5)
        if plateau:
            self._follow_plateau(plateau, boxes)
        for track in self.tracks:
            track.age += 1

    def _open(self, box: Box, plateau: bool = False) -> Track:
        energy = np.zeros(self._size)
        track = Track(
            self._next_id,
            box.start,
            box.start,
            energy,
            box.band,
            box.band,
            box.power,
            box.noise,
            plateau,
        )
        self._next_id += 1
        self.tracks.append(track)
        return track

    def _follow_plateau(self, box: Box, boxes: list[Box]) -> None:
        """A wide signal that outlasts the floor's memory turns into a plateau, and runs on."""
        alike = [t for t in self.tracks if t.band.likeness(box.band) > 0.7]
        known = [t for t in self.tracks if t.plateau and t.band.overlap(box.band) > 0]
        faded = [t for t in alike if t.start < box.start and t.stop <= box.start]
        track = next(iter(known + faded), None) or self._open(box, plateau=True)
        track.plateau = True
        track.add(box)
        track.band = occupied_band(track.energy)
        track.hosted += sum(b.energy.sum() for b in boxes if b.band.overlap(box.band) > 0)


def _share(box: Box, owners: list[Track]) -> list[tuple[Track, Box]]:
    """Divide a box among the tracks that it spans, so that one poor block cannot join them."""
    apart: list[Track] = []
    for track in sorted(owners, key=lambda track: -track.band.likeness(box.band)):
        if all(track.band.overlap(other.band) <= 0 for other in apart):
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
