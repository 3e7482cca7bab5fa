"""Finding the tracks that come from one transmitter.

Parts, such as the tones of FSK or the sidebands of AM, are joined into one track. Artefacts, such
as harmonics, images and key clicks, are marked, and go unreported.
"""

from dataclasses import replace

from dycocl.spectrum.bands import TOUCHING
from dycocl.spectrum.evidence import Evidence
from dycocl.spectrum.spectrogram import Spectrogram
from dycocl.spectrum.tracking import Track
from dycocl.spectrum.transform import CELL_ROWS

_EDGE_CELLS = 2  # the uncertainty of a track's length
_CLICK_CELLS = 2
_BRIEF_CELLS = 8  # so short a signal has a ragged spectrum
_MOSTLY = 0.7  # of a track's time
_LEAST_PART = 1 / 30  # of its neighbour's power
_MOST_ARTEFACT = 1 / 6  # of its source's power
_ALIKE = 4.0  # parts of one signal differ by less in width and length
_SKIRT = 0.2  # of a band's width: how far beyond it its first weak lobes lie
_FAINT_SNR = 6.0  # above it, a track may be a neighbour even where a skirt could reach
_KEYING_SKIRT = 0.3  # of a signal's density, one width from its centre: the most that keying gives
_OVER_SKIRT = 4.0  # a signal stands this far above what its neighbour puts in its band
_LINE_BINS = 5  # the width of a steady tone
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
            # The lines of a preamble come back with each packet, and each time have a new source.
            latest = replace(track, start=max(track.start, track.doubted if track.artefact else 0))
            nearest = sorted(signals, key=lambda other: -other.band.overlap(track.band))
            source = next((other for other in nearest if judge.is_artefact(latest, other)), None)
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


def _is_click(track: Track, source: Track) -> bool:
    at_edge = min(abs(track.start - source.start), abs(track.stop - source.stop)) <= 1
    return at_edge and track.stop - track.start <= _CLICK_CELLS


def _is_skirt(track: Track, source: Track) -> bool:
    if track.mean_power < _LEAST_PART * source.mean_power:
        if track.band.overlap(source.band) > -_SKIRT * source.band.width:
            return True
        # Sharp keying spreads power that falls with the square of the distance.
        distance = abs(track.band.centre - source.band.centre)
        leak = _KEYING_SKIRT * source.mean_power * source.band.width / distance**2
        density = track.mean_power / max(track.band.width, _LINE_BINS)
        if density < min(leak, _FAINT_SNR * track.noise):
            return True
    own, skirt = (t.energy[track.band.bins].sum() / t.on_cells for t in (track, source))
    return own < _OVER_SKIRT * skirt


def _is_next_channel(one: Track, other: Track) -> bool:
    """Channels of one system may well share their timing."""
    narrow, wide = sorted((one.band.width, other.band.width))
    return wide < 2 * narrow and one.band.overlap(other.band) > -2 * wide


class _Judge:
    def __init__(self, spectrogram: Spectrogram) -> None:
        self._evidence = Evidence(spectrogram)
        self._now = spectrogram.row_count // CELL_ROWS
        self._dc = spectrogram.dc

    def are_parts(self, one: Track, other: Track) -> bool:
        narrow, wide = sorted((one, other), key=lambda track: track.band.width)
        weak, strong = sorted((one, other), key=lambda track: track.mean_power)
        short, long = sorted(track.stop - track.start for track in (one, other))
        share, gap = weak.mean_power / strong.mean_power, -one.band.overlap(other.band)
        is_alike = wide.band.width < _ALIKE * narrow.band.width
        if one.band.coincides(other.band):
            return _during(narrow, wide) or (is_alike and share > _MOST_ARTEFACT)
        # However weak it is, a sideband or a lobe that is keyed with the signal belongs to it.
        if _during(weak, strong) and (
            self._is_sideband(weak, strong)
            or (gap < strong.band.width and self._evidence.in_step(one, other))
        ):
            return True
        if share < _LEAST_PART:
            return False
        if gap < TOUCHING * wide.band.width and _during(narrow, wide):
            return True
        is_near = gap < wide.band.width
        if is_near and long <= _BRIEF_CELLS and self._keyed_together(one, other):
            return True
        may_be_tones = (is_near or is_alike) and long < _ALIKE * short
        return may_be_tones and self._evidence.take_turns(one, other)

    def is_artefact(self, track: Track, source: Track) -> bool:
        if track.mean_power > _MOST_ARTEFACT * source.mean_power or not _during(track, source):
            return False
        return (
            _is_click(track, source)
            or _is_skirt(track, source)
            or (self._keyed_together(track, source) and not _is_next_channel(track, source))
            or self._is_image(track, source)
            or self._evidence.in_step(track, source)
        )

    def _is_image(self, track: Track, source: Track) -> bool:
        is_opposite = track.band.mirrored(self._dc).coincides(source.band)
        return is_opposite and self._evidence.mirrors(track, self._dc)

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
