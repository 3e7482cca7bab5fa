"""Finding the tracks that come from one transmitter.

Parts, such as the tones of FSK or the sidebands of AM, are joined into one track. Artefacts, such
as harmonics, images and key clicks, are marked, and go unreported.
"""

from dycocl.spectrum.bands import TOUCHING
from dycocl.spectrum.evidence import Evidence
from dycocl.spectrum.spectrogram import CELL_ROWS, Spectrogram
from dycocl.spectrum.tracking import Track

_EDGE_CELLS = 2  # the uncertainty of a track's length
_CLICK_CELLS = 2
_BRIEF_CELLS = 8  # so short a signal has a ragged spectrum
_MOSTLY = 0.7  # of a track's time
_LEAST_PART = 1 / 30  # of its neighbour's power
_MOST_ARTEFACT = 1 / 6  # of its source's power
_ALIKE = 4.0  # parts of one signal differ by less in width and length
# How far beyond a band, in its widths, a much weaker track is taken for its skirt. The fainter the
# track, the farther: the reach is one width at _FAINT_SNR, and follows the inverse square.
_SKIRT = (0.2, 2.0)
_FAINT_SNR = 4.0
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
                if (one in due or other in due) and other.mean_power > between:
                    pairs.append((one, other))
                between = max(between, other.mean_power)
                if between > one.mean_power:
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
        weak, strong = sorted((one, other), key=lambda track: track.mean_power)
        gap = -one.band.overlap(other.band)
        similar = wide.band.width < _ALIKE * narrow.band.width
        if one.band.coincides(other.band):
            return _during(narrow, wide) or (
                similar and weak.mean_power > _MOST_ARTEFACT * strong.mean_power
            )
        if _during(weak, strong) and self._is_sideband(weak, strong):
            return True
        if gap < strong.band.width and _during(weak, strong) and self._evidence.in_step(one, other):
            return True
        if weak.mean_power < _LEAST_PART * strong.mean_power:
            return False
        if gap < TOUCHING * wide.band.width and _during(narrow, wide):
            return True
        short, long = sorted(track.stop - track.start for track in (one, other))
        ragged = long <= _BRIEF_CELLS and gap < wide.band.width
        tones = (
            wide.band.width < _TONE_BINS and weak.mean_power > _MOST_ARTEFACT * strong.mean_power
        )
        if (ragged or tones) and self._keyed_together(one, other):
            return True
        may_be_tones = (gap < wide.band.width or similar) and long < _ALIKE * short
        return may_be_tones and self._evidence.take_turns(one, other)

    def is_artefact(self, track: Track, source: Track) -> bool:
        if track.mean_power > _MOST_ARTEFACT * source.mean_power or not _during(track, source):
            return False
        at_edge = min(abs(track.start - source.start), abs(track.stop - source.stop)) <= 1
        if at_edge and track.stop - track.start <= _CLICK_CELLS:
            return True
        gap = -track.band.overlap(source.band)
        snr = track.mean_power / (track.noise * max(track.band.width, _LINE_BINS))
        reach = min(max((_FAINT_SNR / snr) ** 2, _SKIRT[0]), _SKIRT[1]) * source.band.width
        if gap < reach and track.mean_power < _LEAST_PART * source.mean_power:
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
        if weights.sum() <= _CARRIER_SHARE * carrier.total:
            return False
        return self._evidence.mirrors(track, line + 0.5 + (after - before) / weights.sum())

    def _keyed_together(self, one: Track, other: Track) -> bool:
        """Whether both edges are simultaneous, and not just because the stream has them."""
        apart = max(abs(one.start - other.start), abs(one.stop - other.stop))
        return apart <= 1 and (one.start > _EDGE_CELLS or one.stop < self._now - _EDGE_CELLS)
