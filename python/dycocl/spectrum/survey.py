"""The life of every track, one block at a time."""

import numpy as np
from numpy.typing import NDArray

from dycocl.spectrum.bands import occupied_band
from dycocl.spectrum.emission import Emission, State
from dycocl.spectrum.extraction import LATER_SAMPLES, Channel, Stretch
from dycocl.spectrum.kinship import regroup
from dycocl.spectrum.measurement import measure
from dycocl.spectrum.noise_floor import Floor, NoiseFloor
from dycocl.spectrum.segmentation import Box, find_boxes
from dycocl.spectrum.spectrogram import (
    BLOCK_ROWS,
    CELL_ROWS,
    HISTORY_BLOCKS,
    Block,
    Spectrogram,
)
from dycocl.spectrum.tracking import PAUSE_CYCLES, Track, Tracker

_HANG_S = (0.1, 2.5)  # the pause that ends an emission, at least and at most
_CONTEXT_ROWS = 2 * CELL_ROWS
_QUIET_CELLS = 4
_REFRESH_S = 1.5


class Survey:
    def __init__(self, sample_rate_hz: float, size: int, live: bool) -> None:
        self._spectrogram = Spectrogram(sample_rate_hz, size)
        self._noise_floor = NoiseFloor()
        self._tracker = Tracker(size)
        self._live = live
        self._cell_s = self._spectrogram.cell_samples / sample_rate_hz
        self._refresh_blocks = max(int(_REFRESH_S * CELL_ROWS / (BLOCK_ROWS * self._cell_s)), 1)

    def step(self, samples: NDArray[np.complex64], last: bool = False) -> list[Emission]:
        block = self._spectrogram.add(samples, last)
        floor = self._noise_floor.update(block.power)
        self._tracker.update(find_boxes(block, floor), _plateau_box(block, floor))
        now = block.first_cell + len(block.power)
        tracks = self._tracker.tracks

        def ending(track: Track) -> bool:
            return last or (now - track.heard) * self._cell_s >= self._hang_s(track)

        fresh = [t for t in tracks if t.stop > block.first_cell - _QUIET_CELLS]
        regroup(
            tracks,
            [t for t in fresh if last or t.stop <= now - _QUIET_CELLS or self._due(t)],
            self._spectrogram,
        )
        emissions = []
        for track in list(tracks):
            if ending(track):
                if track.announced or not track.artefact:
                    self._save(track)
                    emissions.append(
                        measure(track, "end", track.recording.stretches, self._spectrogram)
                    )
                continue
            if self._due(track) and track in fresh and not track.artefact:
                if self._live:
                    state: State = "update" if track.announced else "start"
                    emissions.append(
                        measure(track, state, [self._latest(track)], self._spectrogram)
                    )
                track.announced = True
            unsaved = max(track.recording.saved, self._rows(track)[0])
            if self._spectrogram.row_count - unsaved > (HISTORY_BLOCKS - 3) * BLOCK_ROWS:
                self._save(track)
        tracks[:] = [t for t in tracks if not ending(t)]
        return emissions

    def _hang_s(self, track: Track) -> float:
        natural = PAUSE_CYCLES / (track.band.width * self._spectrogram.bin_hz)
        return min(max(natural, _HANG_S[0]), _HANG_S[1])

    def _due(self, track: Track) -> bool:
        doubled = track.age & (track.age - 1) == 0
        return track.age > 1 and (doubled or track.age % self._refresh_blocks == 0)

    def _rows(self, track: Track) -> tuple[int, int]:
        start = max(track.start * CELL_ROWS - _CONTEXT_ROWS, 0)
        return start, min(track.stop * CELL_ROWS + _CONTEXT_ROWS, self._spectrogram.row_count - 1)

    def _channel(self, track: Track) -> Channel:
        neighbours = [
            other.band
            for other in self._tracker.tracks
            if other.start < track.stop
            and other.stop > track.start
            and other.power > track.power / 100
        ]
        return Channel.around(track.band, neighbours, self._spectrogram.size)

    def _save(self, track: Track) -> None:
        track.recording.save(self._spectrogram, self._channel(track), *self._rows(track))

    def _latest(self, track: Track) -> Stretch:
        channel = self._channel(track)
        start, stop = self._rows(track)
        start = max(start, stop - 2 * LATER_SAMPLES // channel.size, self._spectrogram.oldest_row)
        return Stretch(channel, start, start).extended(self._spectrogram, max(stop, start))


def _plateau_box(block: Block, floor: Floor) -> Box | None:
    if floor.plateau is None:
        return None
    spectrum = np.maximum(floor.density[floor.plateau].astype(np.float64) - floor.base, 0)
    cells = len(block.power)
    band = occupied_band(spectrum, floor.plateau.start)
    start = block.first_cell
    return Box(
        start,
        start + cells,
        floor.plateau.start,
        spectrum * cells,
        band,
        spectrum.sum(),
        floor.base,
    )
