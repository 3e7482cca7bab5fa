"""Finding the tracks that come from one transmitter.

Parts, such as the tones of FSK or the sidebands of AM, are joined into one track. Artefacts, such
as harmonics, images and key clicks, are marked, and go unreported.
"""

from dycocl.spectrum.bands import TOUCHING
from dycocl.spectrum.evidence import Evidence
from dycocl.spectrum.spectrogram import CELL_ROWS, Spectrogram
from dycocl.spectrum.tracking import Track

_EDGE_CELLS = 2  # edges this close are simultaneous
_MOSTLY = 0.7  # of a track's time
_LEAST_PART = 1 / 30  # of its neighbour's power
_MOST_ARTEFACT = 1 / 6  # of its source's power
_ALIKE = 4.0  # parts of one signal differ by less in width and length
_SKIRT = 0.2  # of a band's width: how far beyond it its own weak lobes lie
_FAINT_SKIRT = 1.5  # the same, for lobes whose SNR is below _FAINT_SNR
_FAINT_SNR = 6.0
_OVER_SKIRT = 4.0  # a signal stands this far above what its neighbour puts in its band
_LINE_BINS = 5  # the width of a steady tone
_TONE_BINS = 8  # the width of a slowly keyed one
_CARRIER_SHARE = 0.25  # of the power, in one line


def regroup(tracks: list[Track], due: list[Track], spectrogram: Spectrogram) -> None:
    """Judge the `due` tracks against all others. Those that are absorbed leave `tracks`."""
    signals = [track for track in tracks if not track.plateau]
    if not due or len(signals) < 2:
        return
    judge = _Judge(spectrogram)
    changed = {track for track in due if not track.plateau}
    judged = set(changed)
    while changed:
        pairs, changed = _neighbours(signals, changed), set()
        for pair in pairs:
            if all(t in signals and t not in changed for t in pair) and judge.are_parts(*pair):
                whole, part = sorted(pair, key=lambda track: (not track.announced, track.id))
                whole.absorb(part)
                tracks.remove(part)
                signals.remove(part)
                changed.add(whole)
        judged |= changed
    for track in signals:
        if track in judged:
            source = next((other for other in signals if judge.is_artefact(track, other)), None)
            track.artefact = source is not None
            if source and source.announced:
                source.supersede(track)


def _neighbours(tracks: list[Track], due: set[Track]) -> list[tuple[Track, Track]]:
    """Pairs that are on together with nothing stronger between them, the nearest first."""
    ordered = sorted(tracks, key=lambda track: track.band.centre)
    pairs = []
    for index, one in enumerate(ordered):
        between = 0.0
        for other in ordered[index + 1 :]:
            if _during(one, other) or _during(other, one):
                if (one in due or other in due) and other.power > between:
                    pairs.append((one, other))
                between = max(between, other.power)
                if between > one.power:
                    break
    return sorted(pairs, key=lambda pair: -pair[0].band.overlap(pair[1].band))


def _during(track: Track, other: Track) -> bool:
    common = min(track.stop, other.stop) - max(track.start, other.start)
    return common > max(_MOSTLY * (track.stop - track.start) - _EDGE_CELLS, 0)


class _Judge:
    def __init__(self, spectrogram: Spectrogram) -> None:
        self._evidence = Evidence(spectrogram)
        self._now = spectrogram.row_count // CELL_ROWS
        self._dc = spectrogram.dc

    def are_parts(self, one: Track, other: Track) -> bool:
        narrow, wide = sorted((one, other), key=lambda track: track.band.width)
        weak, strong = sorted((one, other), key=lambda track: track.power)
        gap = -one.band.overlap(other.band)
        similar = wide.band.width < _ALIKE * narrow.band.width
        if gap < -narrow.band.width / 2:
            return _during(narrow, wide) or (similar and weak.power > _MOST_ARTEFACT * strong.power)
        if _during(weak, strong) and self._is_sideband(weak, strong):
            return True
        if gap < strong.band.width and _during(weak, strong) and self._evidence.in_step(one, other):
            return True
        if weak.power < _LEAST_PART * strong.power:
            return False
        if gap < TOUCHING * wide.band.width and _during(narrow, wide):
            return True
        tones = wide.band.width < _TONE_BINS and weak.power > _MOST_ARTEFACT * strong.power
        if tones and self._keyed_together(one, other):
            return True
        short, long = sorted(track.stop - track.start for track in (one, other))
        may_be_tones = (gap < wide.band.width or similar) and long < _ALIKE * short
        return may_be_tones and self._evidence.take_turns(one, other)

    def is_artefact(self, track: Track, source: Track) -> bool:
        if track.power > _MOST_ARTEFACT * source.power or not _during(track, source):
            return False
        gap = -track.band.overlap(source.band)
        faint = track.power < _FAINT_SNR * track.noise * max(track.band.width, _LINE_BINS)
        reach = (_FAINT_SKIRT if faint else _SKIRT) * source.band.width
        if gap < reach and track.power < _LEAST_PART * source.power:
            return True
        own, skirt = (t.energy[track.band.bins].sum() / t.on_cells for t in (track, source))
        if own < _OVER_SKIRT * skirt:
            return True
        widths = sorted((track.band.width, source.band.width))
        next_channel = widths[1] < 2 * widths[0] and gap < 2 * widths[1]
        if self._keyed_together(track, source) and not next_channel:
            return True
        image = track.band.mirrored(self._dc).overlap(source.band) > track.band.width / 2
        if image and self._evidence.mirrors(track, self._dc):
            return True
        return self._evidence.in_step(track, source)

    def _is_sideband(self, track: Track, carrier: Track) -> bool:
        line = int(carrier.energy[1:-1].argmax()) + 1
        before, _, after = weights = carrier.energy[line - 1 : line + 2]
        if weights.sum() <= _CARRIER_SHARE * carrier.energy.sum():
            return False
        return self._evidence.mirrors(track, line + 0.5 + (after - before) / weights.sum())

    def _keyed_together(self, one: Track, other: Track) -> bool:
        """Whether both edges are simultaneous, and not just because the stream has them."""
        apart = max(abs(one.start - other.start), abs(one.stop - other.stop))
        return apart <= _EDGE_CELLS and (
            one.start > _EDGE_CELLS or one.stop < self._now - _EDGE_CELLS
        )
