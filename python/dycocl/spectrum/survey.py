"""The life of every track, one block at a time: when it is judged, announced, saved and ended.

Nothing but the "start" and "update" emissions themselves depends on `live`, so a live run ends
with the same emissions as an offline one.
"""

from dycocl.spectrum.channel import Channel
from dycocl.spectrum.emission import Emission
from dycocl.spectrum.kinship import regroup
from dycocl.spectrum.measurement import measure
from dycocl.spectrum.noise_floor import NoiseFloor
from dycocl.spectrum.recording import LATER_SAMPLES, Stretch
from dycocl.spectrum.segmentation import find_boxes, plateau_box
from dycocl.spectrum.spectrogram import Spectrogram
from dycocl.spectrum.tracking import Track, Tracker
from dycocl.spectrum.transform import BLOCK_CELLS, BLOCK_ROWS, CELL_ROWS, Block

_REFRESH_S = 1.5  # the longest wait for an update, unless a block takes longer
_QUIET_CELLS = 4  # after these, a track has stopped for now, and can be judged as a whole
_CONTEXT_ROWS = 2 * CELL_ROWS
_SPARE_ROWS = 2 * BLOCK_ROWS  # a track is saved when its rows are this near to being forgotten
_LEAST_NEIGHBOUR = 0.01  # of a track's power; anything weaker may stay in its stretches


class Survey:
    def __init__(self, sample_rate_hz: float, size: int, live: bool) -> None:
        self._spectrogram = Spectrogram(sample_rate_hz, size)
        self._noise_floor = NoiseFloor()
        cell_s = self._spectrogram.cell_samples / sample_rate_hz
        self._tracker = Tracker(size, cell_s)
        self._live = live
        self._refresh_blocks = max(int(_REFRESH_S / (BLOCK_CELLS * cell_s)), 1)

    @property
    def overlooked(self) -> int:
        """Boxes passed over so far, because too many tracks were open."""
        return self._tracker.overlooked

    def step(self, block: Block) -> list[Emission]:
        """Take the next block. After the last, every track ends."""
        self._spectrogram.add(block)
        floor = self._noise_floor.update(block)
        self._tracker.update(find_boxes(block, floor), plateau_box(block, floor))

        tracks, now, last = self._tracker.tracks, block.stop_cell, block.is_last
        active = [t for t in tracks if t.stop > block.first_cell - _QUIET_CELLS]
        judged = [t for t in active if last or t.stop <= now - _QUIET_CELLS or self._is_due(t)]
        regroup(tracks, judged, self._spectrogram)

        ended = [t for t in tracks if last or self._tracker.has_ended(t, now)]
        emissions = [self._end(t) for t in ended if t.announced or not t.artefact]
        tracks[:] = [t for t in tracks if t not in ended]
        for track in tracks:
            if track in active and self._is_due(track) and not track.artefact:
                if self._live:
                    emissions.append(self._announce(track))
                track.announced = True
            unsaved = max(track.recording.saved, self._rows(track)[0])
            if self._spectrogram.forgets(unsaved, within=_SPARE_ROWS):
                self._save(track)
        return emissions

    def _is_due(self, track: Track) -> bool:
        """At an age of 2, 4, 8... blocks, and at steady intervals."""
        has_doubled = track.age.bit_count() == 1
        return track.age > 1 and (has_doubled or track.age % self._refresh_blocks == 0)

    def _announce(self, track: Track) -> Emission:
        """With only the newest samples, so that each update brings new evidence."""
        channel = self._channel(track)
        start, stop = self._rows(track)
        start = max(start, stop - channel.rows_for(LATER_SAMPLES), self._spectrogram.oldest_row)
        stretch = Stretch.empty(channel, start, LATER_SAMPLES)
        stretch.extend(self._spectrogram, stop)
        return measure(
            track, "update" if track.announced else "start", [stretch], self._spectrogram
        )

    def _end(self, track: Track) -> Emission:
        self._save(track)
        return measure(track, "end", track.recording.stretches, self._spectrogram)

    def _save(self, track: Track) -> None:
        track.recording.save(self._spectrogram, self._channel(track), *self._rows(track))

    def _rows(self, track: Track) -> tuple[int, int]:
        start = max(track.start * CELL_ROWS - _CONTEXT_ROWS, 0)
        return start, min(track.stop * CELL_ROWS + _CONTEXT_ROWS, self._spectrogram.row_count - 1)

    def _channel(self, track: Track) -> Channel:
        neighbours = [
            other.band
            for other in self._tracker.tracks
            if other.start < track.stop
            and other.stop > track.start
            and other.power > _LEAST_NEIGHBOUR * track.power
        ]
        return Channel.around(track.band, neighbours, self._spectrogram.size)
