"""Finding the tracks that come from one transmitter.

Parts, such as the tones of FSK, are joined into one band. Artefacts, such as harmonics, images and
key clicks, are marked and left outside it.
"""

from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from dycocl.spectrum.extraction import Channel
from dycocl.spectrum.spectrogram import CELL_ROWS, Spectrogram
from dycocl.spectrum.tracking import Track

_EDGE_CELLS = 2
_CONTEXT_CELLS = 16
_RECENT_ROWS = 768
_PROBE_BINS = 16
_TURN_VALUES = 1000  # independent values of two envelopes that are compared, at most
_MOST_TURN_ROWS = 256


def regroup(tracks: list[Track], due: list[Track], spectrogram: Spectrogram) -> None:
    """Judge the `due` tracks against all others. Those that are absorbed leave `tracks`."""
    if not due or len(tracks) < 2:
        return
    _mark_artefacts(tracks, due, spectrogram)
    pending = set(due)
    while pair := _next_parts(tracks, pending, spectrogram):
        whole, part = sorted(pair, key=lambda track: (not track.announced, track.id))
        whole.absorb(part)
        whole.artefact = False
        tracks.remove(part)
        pending.add(whole)


def _during(track: Track, other: Track) -> bool:
    common = min(track.stop, other.stop) - max(track.start, other.start)
    return common > max(0.7 * (track.stop - track.start) - _EDGE_CELLS, 0)


def _next_parts(
    tracks: list[Track], due: set[Track], spectrogram: Spectrogram
) -> tuple[Track, Track] | None:
    """The two nearest neighbours that are parts of one signal."""
    ordered = sorted((t for t in tracks if not t.plateau), key=lambda track: track.band.centre)
    pairs = []
    for index, one in enumerate(ordered):
        for other in ordered[index + 1 :]:
            if _during(one, other) or _during(other, one):
                if one in due or other in due:
                    pairs.append((one, other))
                if not other.artefact and other.power > one.power / 10:
                    break
    pairs.sort(key=lambda pair: -pair[0].band.overlap(pair[1].band))
    return next((pair for pair in pairs if _are_parts(*pair, spectrogram)), None)


def _are_parts(one: Track, other: Track, spectrogram: Spectrogram) -> bool:
    narrow, wide = sorted((one, other), key=lambda track: track.band.width)
    overlap = one.band.overlap(other.band)
    weak, strong = sorted((one.power, other.power))
    if overlap > 0.5 * narrow.band.width:
        return _during(narrow, wide) or (
            strong < 10 * weak and wide.band.width < 3 * narrow.band.width
        )
    if one.artefact or other.artefact:
        return False
    if overlap > -0.08 * wide.band.width and strong < 30 * weak and _during(narrow, wide):
        return True
    near = -overlap < wide.band.width or wide.band.width < 5 * narrow.band.width
    return near and strong < 30 * weak and _take_turns(one, other, spectrogram)


def _take_turns(one: Track, other: Track, spectrogram: Spectrogram) -> bool:
    """Whether each is on while the other is off, as the tones of FSK are."""
    if other.id in one.strangers:
        return False
    width = min(one.band.width, other.band.width)
    enough = min(int(2 * _TURN_VALUES / width) + 2, _MOST_TURN_ROWS)
    stop = min(min(one.stop, other.stop) * CELL_ROWS - CELL_ROWS, spectrogram.row_count - 2)
    start = max(
        max(one.start, other.start) * CELL_ROWS + CELL_ROWS, spectrogram.oldest_row, stop - enough
    )
    if stop - start < 2:
        return False
    channels = [
        Channel.around(a.band, [b.band], spectrogram.size) for a, b in ((one, other), (other, one))
    ]
    size = max(channel.size for channel in channels)
    envelopes = [np.abs(replace(c, size=size).samples(spectrogram, start, stop)) for c in channels]
    if _correlation(*envelopes) < -max(0.2, 4 / ((stop - start) * width / 2) ** 0.5):
        return True
    if stop - start == enough:
        one.strangers.add(other.id)
    return False


def _mark_artefacts(tracks: list[Track], due: list[Track], spectrogram: Spectrogram) -> None:
    last = spectrogram.row_count - 2
    first = max(last - _RECENT_ROWS, 1)

    @cache
    def amplitude(track: Track) -> NDArray[np.float32]:
        bins = track.band.bins
        strongest = bins.start + np.argsort(track.energy[bins])[-_PROBE_BINS:]
        return np.abs(spectrogram.rows(first, last, strongest)).sum(axis=1)

    def derives_from(weak: Track, strong: Track) -> bool:
        if not _during(weak, strong):
            return False
        own, skirt = (t.energy[weak.band.bins].sum() / t.on_cells for t in (weak, strong))
        if own < 4 * skirt and weak.band.overlap(strong.band) < 0:
            return True
        start = max((weak.start - _CONTEXT_CELLS) * CELL_ROWS - first, 0)
        stop = min((weak.stop + _CONTEXT_CELLS) * CELL_ROWS, last) - first
        if stop - start < 8:
            return False
        together = _correlation(amplitude(weak)[start:stop], amplitude(strong)[start:stop])
        return together > max(0.6, 6 / (stop - start) ** 0.5)

    sources = [t for t in tracks if not t.plateau]
    for weak in due:
        stronger = (t for t in sources if t.power > 6 * weak.power)
        weak.artefact = not weak.plateau and any(derives_from(weak, t) for t in stronger)


def _correlation(one: NDArray[np.float32], other: NDArray[np.float32]) -> float:
    first, second = one.astype(np.float64), other.astype(np.float64)
    first -= first.sum() / len(first)
    second -= second.sum() / len(second)
    scale = (first @ first * (second @ second)) ** 0.5
    return float(first @ second / scale) if scale else 0.0
