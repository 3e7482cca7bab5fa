"""DeepSig's RadioML data sets: the 2016 pickles, the 2018 HDF5 file, and extracts in .npz files."""

import os
import zlib
from functools import partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import h5py
import numpy as np
from numpy.typing import NDArray

from dycocl.errors import DataError
from dycocl.experiments.array_pickle import load_arrays
from dycocl.experiments.dataset import DataSet, Frames, Rows
from dycocl.files import user_path
from dycocl.simulation.manner2018 import CLASSES as CLASSES_2018

ZIP_SIGNATURE = b"PK\x03\x04"
EXTRACT_ARRAYS = ("x", "mod", "snr", "row")
LABEL_ROWS_AT_ONCE = 1 << 16  # the one-hot labels of 2018.01A alone take 490 MB


def load_radioml(path: str | os.PathLike[str]) -> DataSet:
    """Open any of them, whatever it is called. Samples keep the scale that the file gives them."""
    path = user_path(path)
    try:
        with path.open("rb") as file:
            is_zip = file.read(len(ZIP_SIGNATURE)) == ZIP_SIGNATURE
        if h5py.is_hdf5(path):
            return _open_2018(path)
        return _load_extract(path) if is_zip else _load_2016(path)
    except OSError as error:
        raise DataError(f"cannot read {path}: {_reason(error)}") from error
    except (ValueError, TypeError, EOFError, BadZipFile, zlib.error) as error:
        raise DataError(f"{path} is not a RadioML data set: {_reason(error)}") from error


def _load_2016(path: Path) -> DataSet:
    with path.open("rb") as file:
        cells = load_arrays(file)
    if not cells or not all(isinstance(key, tuple) and len(key) == 2 for key in cells):
        raise ValueError("its keys are not pairs of a modulation and an SNR")
    frame_shape = (2, *next(iter(cells.values())).shape[-1:])
    if any(cell.shape[1:] != frame_shape or cell.dtype.kind != "f" for cell in cells.values()):
        raise ValueError("its values are not all float arrays [N, 2, L] of one length")
    keys = sorted(cells)
    counts = [len(cells[key]) for key in keys]
    parts = np.empty((sum(counts), frame_shape[1], 2), np.float32)
    np.concatenate([cells.pop(key).transpose(0, 2, 1) for key in keys], out=parts)
    names, snrs_db = zip(*keys, strict=True)
    return _as_2016(_as_frames(parts), np.repeat(names, counts), np.repeat(snrs_db, counts))


def _load_extract(path: Path) -> DataSet:
    with np.load(path, allow_pickle=False) as archive:
        if not set(EXTRACT_ARRAYS) <= set(archive):
            raise ValueError(f"an extract needs the arrays {', '.join(EXTRACT_ARRAYS)}")
        frames, names, snr_db, row = (np.asarray(archive[name]) for name in EXTRACT_ARRAYS)
    is_one_each = names.shape == snr_db.shape == row.shape == frames.shape[:1]
    if frames.ndim != 2 or frames.dtype.kind != "c" or not is_one_each:
        raise ValueError("x must be complex [N, L], and mod, snr and row [N]")
    order = np.lexsort((row, snr_db, names))
    return _as_2016(frames[order], names[order], snr_db[order], suffix=" extract")


def _as_2016(
    frames: Frames, names: NDArray[Any], snr_db: NDArray[Any], suffix: str = ""
) -> DataSet:
    """Each cell's frames must be in the order in which they were cut."""
    if not frames.size or not np.isfinite(frames).all():
        raise ValueError("its samples are missing or not finite")
    unique_names, labels = np.unique(names, return_inverse=True)
    classes = unique_names.astype(str).tolist()
    half = frames.shape[1] // 2
    overlapping = bool((frames[1:, :half] == frames[:-1, -half:]).all(1).any())
    edition = "04C" if overlapping else "10a" if "AM-SSB" in classes else "10b"
    name = f"RML2016.{edition}{suffix}"
    return DataSet.from_arrays(name, classes, frames, labels, _whole_db(snr_db), overlapping)


def _open_2018(path: Path) -> DataSet:
    file = h5py.File(path, "r")  # stays open for as long as a data set refers to its samples
    samples, one_hot, snr_db = arrays = [file.get(name) for name in "XYZ"]
    if not all(isinstance(each, h5py.Dataset) and each.dtype.kind in "biuf" for each in arrays):
        raise ValueError("an HDF5 file needs the numeric arrays X, Y and Z")
    count = snr_db.size
    if not (
        samples.size
        and samples.ndim == 3
        and samples.shape[::2] == (count, 2)
        and one_hot.shape == (count, len(CLASSES_2018))
    ):
        raise ValueError(f"X must be [N, L, 2], Y [N, {len(CLASSES_2018)}] and Z [N, 1]")
    starts = range(0, count, LABEL_ROWS_AT_ONCE)
    return DataSet(
        name="RML2018.01A",
        classes=CLASSES_2018,
        labels=np.concatenate([_labels(one_hot[at : at + LABEL_ROWS_AT_ONCE]) for at in starts]),
        snr_db=_whole_db(snr_db[:].ravel()),
        frame_length=samples.shape[1],
        read=partial(_read_rows, path, samples),
        stored_rows=np.arange(count),
    )


def _read_rows(path: Path, samples: h5py.Dataset, rows: Rows) -> Frames:
    parts = np.empty((len(rows), *samples.shape[1:]), np.float32)
    try:
        # One at a time, in the file's order: HDF5 is slow to join many selections into one.
        for place in np.argsort(rows):
            parts[place] = samples[rows[place]]
    except OSError as error:
        raise DataError(f"cannot read {path}: {_reason(error)}") from error
    if not np.isfinite(parts).all():
        raise DataError(f"{path} holds samples that are not finite")
    return _as_frames(parts)


def _as_frames(parts: NDArray[np.float32]) -> Frames:
    """I and Q [N, L, 2] to complex [N, L], without a copy."""
    return parts.view(np.complex64)[..., 0]


def _labels(one_hot: NDArray[Any]) -> NDArray[np.int64]:
    if (np.count_nonzero(one_hot, axis=1) != 1).any():
        raise ValueError("Y is not one-hot")
    return one_hot.argmax(1)


def _whole_db(snr_db: NDArray[Any]) -> NDArray[np.int64]:
    if snr_db.dtype.kind not in "iuf" or not np.isfinite(snr_db).all() or (snr_db % 1).any():
        raise ValueError("its SNR labels are not whole numbers")
    return snr_db.astype(np.int64)


def _reason(error: Exception) -> str:
    """On one line, which the messages of HDF5 and pickle are not always."""
    return " ".join(str(getattr(error, "strerror", None) or error).split())
