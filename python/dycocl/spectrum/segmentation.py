"""Cutting one block of the spectrogram into boxes.

Cells that stand out at any scale are kept. Their spectrum is cut at its valleys, and each band is
then cut at its pauses.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from dycocl.spectrum.arrays import median
from dycocl.spectrum.bands import TOUCHING, Band, central_band, occupied_band, runs
from dycocl.spectrum.noise_floor import Floor
from dycocl.spectrum.thresholds import outstanding, threshold
from dycocl.spectrum.transform import CELL_ROWS, CORRELATED_BINS, Block

PAUSE_CELLS = 3  # a shorter gap is no pause

_VALLEY = 3.0  # how far below the peaks on both sides a spectrum must fall to be cut
_VALLEY_OFFSET = 1.2  # times the root of a bin's cells; keeps noise from making valleys
_JOINED = 1.0  # an SNR: lobes are joined if their valley has it for a third of their time
_TOGETHER = 0.9  # the correlation in time above which joined lobes are one

_OFF_SHARE = 1 / 8  # of a band's typical power, below which its signal is keyed off
_LEAST_OFF_CELLS = 3
_ON_SHARE = 0.03  # of the same, above which it is on
_ON_SIGMAS = 5.0

_RIPPLE = 0.15  # of the floor: a bin must pass it, and _BIN_SIGMAS, to count towards a box
_BIN_SIGMAS = 1.75
_BODY_SHARE = 0.1  # of a box's power, on each side of the part that is tested against noise
_LEAST_BINS = 4  # a narrower box is tested as if it were this wide
_NEARBY_BOXES = 16  # more than one band can have in a block
_DENSITY_STEP = 10.0  # touching boxes that differ by more are two signals
_TINY = float(np.finfo(np.float64).tiny)


@dataclass(frozen=True, eq=False)
class Box:
    start: int  # cells since the stream began
    stop: int
    first_bin: int
    energy: NDArray[np.float64]  # [bins from first_bin]: power above the floor, summed over cells
    band: Band
    power: float  # while it is on
    noise: float  # power in each bin beneath it


def find_boxes(block: Block, floor: Floor) -> list[Box]:
    ratio = block.power * (1 / floor.density)
    ratio *= (1 / floor.gain)[:, None]
    kept = outstanding(ratio)
    if not kept.any():
        return []
    # From here on only the bins with a kept cell count, and the bands lie side by side in them.
    bins = kept.any(axis=0).nonzero()[0]
    kept, density = kept.take(bins, axis=1), floor.density[bins]
    surplus = (ratio.take(bins, axis=1) - 1) * kept
    edges = _band_edges(surplus, kept, bins)
    noise = density * floor.gain.mean(dtype=np.float64)
    excess = surplus * (density * floor.gain[:, None].astype(np.float64))
    series, background, on = _activity(excess, noise, edges)
    excess -= background
    beneath = noise + background

    boxes = []
    for index, start, stop in _spells(on):
        low, high = edges[index : index + 2].tolist()
        energy = excess[start:stop, low:high].sum(axis=0)
        if proof := _proven(energy, beneath[low:high], stop - start):
            clear, body = proof
            span, first_bin = (block.first_cell + start, block.first_cell + stop), bins.item(low)
            band, power = occupied_band(clear, first_bin), _typical(series[index, start:stop])
            # The median passes over the bins where DC has raised the floor.
            under = median(noise[low:high][body])
            boxes.append(Box(*span, first_bin, clear, band, float(power), under))
    return _join_touching(boxes)


def plateau_box(block: Block, floor: Floor) -> Box | None:
    """The raised part of the floor, as a signal that lasts the whole block."""
    if floor.plateau is None:
        return None
    first_bin = floor.plateau.start
    power = np.maximum(floor.density[floor.plateau].astype(np.float64) - floor.base, 0)
    band, energy = occupied_band(power, first_bin), power * len(block.power)
    return Box(block.first_cell, block.stop_cell, first_bin, energy, band, power.sum(), floor.base)


def _band_edges(
    surplus: NDArray[np.float32], kept: NDArray[np.bool_], bins: NDArray[np.intp]
) -> NDArray[np.intp]:
    """[cells, columns] for these `bins` -> [bands + 1] columns.

    Each band has one peak, or several that are joined and move together.
    """
    counts = kept.sum(axis=0, dtype=np.uint8).astype(np.float32)
    spectrum = (np.maximum(surplus.sum(axis=0), 0) + _VALLEY_OFFSET * np.sqrt(counts)).tolist()
    ends = [0, *((bins[1:] - bins[:-1] > 1).nonzero()[0] + 1).tolist(), len(bins)]
    valleys = [low + dip for low, high in pairwise(ends) for dip in _valleys(spectrum[low:high])]
    edges = np.array(sorted(ends + valleys))
    if not valleys:
        return edges
    amplitude = np.sqrt(np.maximum(np.add.reduceat(surplus, edges[:-1], axis=1), 0))
    cells = amplitude.sum(axis=0) ** 2 / ((amplitude**2).sum(axis=0) + 1)
    above = edges.searchsorted(valleys)  # the lobe that begins at each valley
    # A key click fills any valley for a moment, so each cell has only one vote.
    filled = (surplus[:, valleys] > _JOINED).sum(axis=0)
    joined = filled > np.minimum(cells[above], cells[above - 1]) / 3
    amplitude -= amplitude.sum(axis=0) / len(amplitude)
    norm = np.sqrt((amplitude**2).sum(axis=0))
    agreement = (amplitude[:, above] * amplitude[:, above - 1]).sum(axis=0)
    is_cut = np.ones(len(edges), np.bool_)
    is_cut[above] = ~joined | (agreement <= _TOGETHER * norm[above] * norm[above - 1])
    return edges[is_cut]


def _valleys(spectrum: list[float]) -> list[int]:
    """The lowest bin of every dip that has a clearly higher peak on both sides."""
    found = []
    peak, dip, dip_bin, falling = 0.0, 0.0, 0, False
    for index, level in enumerate(spectrum):
        if not falling:
            if level > peak:
                peak = level
            elif level * _VALLEY < peak:
                dip, dip_bin, falling = level, index, True
        elif level < dip:
            dip, dip_bin = level, index
        elif level > dip * _VALLEY:
            found.append(dip_bin)
            peak, falling = level, False
    return found


def _activity(
    excess: NDArray[np.float64], noise: NDArray[np.float64], edges: NDArray[np.intp]
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.bool_]]:
    """From the power above the floor, [cells, columns], for all bands at once.

    Returns each band's own power [bands, cells], the power that is not its own [columns], and when
    it is on [bands, cells].
    """
    lows, widths = edges[:-1], edges[1:] - edges[:-1]
    series = np.maximum(np.add.reduceat(excess, lows, axis=1).T, 0)
    typical = _typical(series)[:, None]
    # Whatever stays on while a keyed signal is off belongs to something else.
    off = series < _OFF_SHARE * typical
    count = off.sum(axis=1, keepdims=True)
    weights = off * ((count >= _LEAST_OFF_CELLS) / np.maximum(count, 1))
    background = np.maximum(np.einsum("cb,bc->b", excess, weights.repeat(widths, axis=0)), 0)
    series = np.maximum(series - (series * weights).sum(axis=1, keepdims=True), 0)
    beneath = np.add.reduceat(noise + background, lows)
    spread = (beneath * np.sqrt(CORRELATED_BINS / CELL_ROWS / widths))[:, None]
    least = np.maximum(_ON_SHARE * typical, np.minimum(_ON_SIGMAS * spread, typical / 2))
    return series, background, series > least


def _spells(on: NDArray[np.bool_]) -> list[tuple[int, int, int]]:
    """[bands, cells] -> the band, start and stop of each spell of activity."""
    stride = on.shape[1] + PAUSE_CELLS
    apart = np.zeros((len(on), stride), np.bool_)
    apart[:, :-PAUSE_CELLS] = on
    return [
        (*divmod(start, stride), stop % stride) for start, stop in runs(apart.ravel(), PAUSE_CELLS)
    ]


def _proven(
    energy: NDArray[np.float64], beneath: NDArray[np.float64], cells: int
) -> tuple[NDArray[np.float64], slice] | None:
    """The energy in the bins that are clear of the noise, and its body, if that is a signal.

    A large tile also takes in the noise beside a signal, so each box must prove itself.
    """
    is_clear = energy > beneath * (cells * (_RIPPLE + _BIN_SIGMAS / (CELL_ROWS * cells) ** 0.5))
    if not np.count_nonzero(is_clear):
        return None
    clear = energy * is_clear
    body = central_band(clear, _BODY_SHARE).bins
    bins = max(body.stop - body.start, _LEAST_BINS)
    expected = beneath[body].sum() / (body.stop - body.start) * bins * cells
    return (clear, body) if 1 + energy[body].sum() / expected > threshold(cells, bins) else None


def _typical(power: NDArray[np.float64]) -> NDArray[np.float64]:
    """[..., cells] -> [...]: the mean weighted by itself, which pauses do not lower."""
    return (power * power).sum(axis=-1) / (power.sum(axis=-1) + _TINY)


def _join_touching(boxes: list[Box]) -> list[Box]:
    """Mend the cuts that went through a signal because of what shared its band at other times."""
    joined: list[Box] = []
    for box in boxes:
        while below := next(
            (other for other in joined[:-_NEARBY_BOXES:-1] if _touch(other, box)), None
        ):
            joined.remove(below)
            energy = np.zeros(box.first_bin + len(box.energy) - below.first_bin)
            energy[: len(below.energy)] = below.energy
            energy[-len(box.energy) :] += box.energy
            start, stop = min(box.start, below.start), max(box.stop, below.stop)
            band = Band(below.band.low, box.band.high)
            box = Box(
                start, stop, below.first_bin, energy, band, box.power + below.power, box.noise
            )
        joined.append(box)
    return joined


def _touch(below: Box, above: Box) -> bool:
    gap, widths = above.band.low - below.band.high, (above.band.width, below.band.width)
    return (
        gap < TOUCHING * max(widths)
        and max(abs(above.start - below.start), abs(above.stop - below.stop)) <= 1
        and below.first_bin + len(below.energy) <= above.first_bin
        and 1 / _DENSITY_STEP < above.power / widths[0] / (below.power / widths[1]) < _DENSITY_STEP
    )
