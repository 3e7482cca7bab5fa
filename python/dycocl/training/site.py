"""Training material from a folder of a user's own captures.

Each subfolder is a class and holds recordings of it. Recordings beside them are unlabelled.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from dycocl.captures import Capture, list_captures
from dycocl.captures.region import Region
from dycocl.classes import CARRIER, NOISE, UNKNOWN
from dycocl.errors import RecipeError
from dycocl.recognition.band_monitor import BandMonitor
from dycocl.recognition.framing import cut_frames
from dycocl.recognition.lessons import find_examples, is_signal
from dycocl.recognition.record import Record
from dycocl.recognition.scanning import scan_capture
from dycocl.simulation.simulator import CLASSES, Simulator
from dycocl.training.data import FramePool, Material

Frames = NDArray[np.complex64]  # [N, frame_length]

MOST_FRAMES = 512  # of each kind, from one recording
SIMULATED_FRAMES = 4000
HELD_OUT_SHARE = 0.2
# A frame as recorded shows an emission if its power over the idle level is within these
# multiples of the emission's own: less is a pause, and more is some other signal.
POWER_RANGE = (0.1, 3.0)


def site_material(
    folder: Path, open_capture: Callable[[Path], Capture], simulator: Simulator
) -> Material:
    """The model will know the user's classes, `noise`, and `unknown` for other modulations."""
    if not folder.is_dir():
        raise RecipeError(f"captures: {folder} is not a folder")
    names = sorted(path.name for path in folder.glob("[!.]*") if path.is_dir())
    if not names or {NOISE, UNKNOWN} & set(names):
        raise RecipeError(f"{folder} needs a subfolder for each class, other than noise or unknown")
    length = simulator.frame_length
    monitor = BandMonitor(keep_baseband=True)
    labelled: dict[str, list[Frames]] = defaultdict(list)
    modulations = {CARRIER}
    for name in names:
        for path in list_captures(folder / name):
            capture = open_capture(path)
            [choice] = find_examples(capture, [Region()], monitor)
            if not choice.taken:
                raise RecipeError(f"{path}: found only noise or bare carriers")
            records = [example.record for example in choice.taken]
            modulations.update(record.modulation for record in records)
            recorded, idle = _as_recorded(capture, records, choice.busy, length)
            labelled[name] += [recorded, *(_extracted(record, length) for record in records)]
            labelled[NOISE].append(idle)
        if name not in labelled:
            raise RecipeError(f"{folder / name} holds no recordings")

    unlabelled = [frames for name in names for frames in labelled[name]]
    for path in list_captures(folder):
        heard = filter(is_signal, scan_capture(open_capture(path), monitor))
        unlabelled += [_extracted(record, length) for record in heard]

    simulated, labels = simulator(SIMULATED_FRAMES, torch.Generator().manual_seed(0))
    simulated_names = np.array(CLASSES)[labels.numpy()]
    labelled[NOISE].append(simulated.numpy()[simulated_names == NOISE])
    labelled[UNKNOWN].append(simulated.numpy()[~np.isin(simulated_names, [NOISE, *modulations])])
    classes = (NOISE, *names, UNKNOWN)
    trained, held_out = zip(*(_split(labelled[name]) for name in classes), strict=True)
    every_frame = np.concatenate(unlabelled)
    digest = hashlib.sha256(repr(classes).encode() + every_frame.tobytes()).hexdigest()
    return Material(
        classes, FramePool([every_frame]), FramePool(trained), FramePool(held_out), digest
    )


def _extracted(record: Record, length: int) -> Frames:
    """As `scan` and `monitor` will see the emission."""
    return cut_frames([record.baseband] if record.baseband else [], record.bandwidth_hz, length)


def _as_recorded(
    capture: Capture, records: Sequence[Record], busy: Sequence[range], length: int
) -> tuple[Frames, Frames]:
    """As `classifier` will see them: frames within the records, and frames where nothing is on."""
    step = max(length, capture.sample_count // MOST_FRAMES)
    idle_starts = np.arange(0, capture.sample_count, step)
    for span in busy:
        idle_starts = idle_starts[(idle_starts + length < span.start) | (idle_starts > span.stop)]
    idle = _read_frames(capture, idle_starts, length)
    idle_power = np.median(_power(idle)) if len(idle) else 0
    shown = []
    for record in records:
        step = max(length // 2, record.sample_count * len(records) // MOST_FRAMES)
        starts = record.sample_start + np.arange(0, max(1, record.sample_count - length), step)
        frames = _read_frames(capture, starts, length)
        share = (_power(frames) - idle_power) / 10 ** (record.power_dbfs / 10)
        shown.append(frames[(share > POWER_RANGE[0]) & (share < POWER_RANGE[1])])
    return np.concatenate(shown), idle


def _read_frames(capture: Capture, starts: NDArray[np.int_], length: int) -> Frames:
    """Those that are finite and lie within one piece, which nearly all do."""
    parts, position = [], 0
    for samples, _ in capture.pieces():
        inside = starts[(starts >= position) & (starts + length <= position + len(samples))]
        parts.append(samples[(inside - position)[:, None] + np.arange(length)])
        position += len(samples)
    frames = np.concatenate(parts)
    return frames[np.isfinite(frames).all(1)]


def _power(frames: Frames) -> NDArray[np.float64]:
    return (np.abs(frames).astype(np.float64) ** 2).mean(1)


def _split(parts: Sequence[Frames]) -> tuple[Frames, Frames]:
    """Hold out the end of each part, since neighbouring frames overlap."""
    cuts = [len(part) - round(HELD_OUT_SHARE * len(part)) for part in parts]
    trained = np.concatenate([part[:cut] for part, cut in zip(parts, cuts, strict=True)])
    held_out = np.concatenate([part[cut:] for part, cut in zip(parts, cuts, strict=True)])
    return trained, held_out if len(held_out) else trained
