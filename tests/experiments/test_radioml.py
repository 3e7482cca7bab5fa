import pickle
import struct
import tracemalloc

import h5py
import numpy as np
import pytest

from dycocl.errors import DataError
from dycocl.experiments.radioml import load_radioml


def cells(names=("QPSK", "AM-SSB", "8PSK"), snrs=(2, -20)):
    random = np.random.default_rng(0)
    return {(n, s): random.standard_normal((5, 2, 128), np.float32) for n in names for s in snrs}


def python2_pickle(content, protocol):
    """Python 2 wrote names and samples alike as `str`, with opcodes that Python 3 never writes."""

    def text(raw):
        if protocol == 0:
            return b"S" + repr(raw)[1:].encode() + b"\n"
        return b"T" + struct.pack("<i", len(raw)) + raw

    stream = b"(d"
    for (name, snr), array in content.items():
        stream += b"(" + text(name.encode()) + b"I%d\nt" % snr
        stream += b"cnumpy.core.multiarray\n_reconstruct\n(cnumpy\nndarray\n(I0\ntS'b'\ntR"
        stream += b"(I1\n(I%d\nI%d\nI%d\nt" % array.shape
        stream += b"cnumpy\ndtype\n(S'f4'\nI0\nI1\ntR(I3\nS'<'\nNNNI-1\nI-1\nI0\ntb"
        stream += b"I00\n" + text(array.tobytes()) + b"tbs"
    return stream + b"."


def respelt(content, old, new):
    return pickle.dumps(content, 2).replace(old, new)


def load_bytes(tmp_path, content):
    (tmp_path / "data").write_bytes(content)
    return load_radioml(tmp_path / "data")


def refusal(path):
    with pytest.raises(DataError) as caught:
        load_radioml(path)
    assert str(path) in str(caught.value)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def everything(data):
    return data.frames(range(len(data)))


WRITERS = {
    "Python 2, text": lambda content: python2_pickle(content, 0),
    "Python 2, binary": lambda content: python2_pickle(content, 1),
    "NumPy 1": lambda content: respelt(content, b"numpy._core", b"numpy.core"),
    "NumPy 2": lambda content: respelt(content, b"numpy.core", b"numpy._core"),
    "protocol 5": lambda content: pickle.dumps(content, 5),
    "bytes names": lambda content: pickle.dumps(
        {(name.encode(), snr): array for (name, snr), array in content.items()}
    ),
    "NumPy keys, big-endian doubles, Fortran order": lambda content: pickle.dumps(
        {(np.str_(n), np.int64(s)): np.asfortranarray(a, ">f8") for (n, s), a in content.items()}
    ),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_every_kind_of_2016_pickle_gives_the_same_set(tmp_path, writer):
    content = cells()
    data = load_bytes(tmp_path, WRITERS[writer](content))
    assert (data.name, data.classes) == ("RML2016.10a", ("8PSK", "AM-SSB", "QPSK"))
    assert data.snr_db[:10].tolist() == [-20] * 5 + [2] * 5
    for (name, snr), array in content.items():
        cell = data.subset((data.labels == data.classes.index(name)) & (data.snr_db == snr))
        np.testing.assert_array_equal(everything(cell), array[:, 0] + 1j * array[:, 1])


def test_the_python_2_fixture_is_one_that_numpy_reads():
    content = cells()
    for key, array in pickle.loads(python2_pickle(content, 0), encoding="latin1").items():
        np.testing.assert_array_equal(array, content[key])


def test_the_edition_and_the_overlap_come_from_the_content(tmp_path):
    content = cells(("QPSK", "8PSK"))
    data = load_bytes(tmp_path, pickle.dumps(content))
    assert (data.name, data.overlapping) == ("RML2016.10b", False)
    for array in content.values():
        array[1:, :, :64] = array[:-1, :, 64:]
    data = load_bytes(tmp_path, pickle.dumps(content))
    assert (data.name, data.overlapping) == ("RML2016.04C", True)


def test_no_code_runs_from_a_pickle(tmp_path):
    class MakesAFile:
        def __reduce__(self):
            return open, (str(tmp_path / "made"), "w")

    (tmp_path / "data").write_bytes(pickle.dumps({("QPSK", 0): MakesAFile()}))
    assert "only arrays are allowed" in refusal(tmp_path / "data")
    assert not (tmp_path / "made").exists()


BAD_FILES = {
    "empty": b"",
    "text": b"Please sign in\nto download this file\n",
    "cut short": pickle.dumps(cells())[:5000],
    "broken zip": b"PK\x03\x04" + bytes(40),
    "broken HDF5": b"\x89HDF\r\n\x1a\n" + bytes(40),
    "a list": pickle.dumps([1]),
    "no cells": pickle.dumps({}),
    "no frames": pickle.dumps({("QPSK", 0): np.zeros((0, 2, 128))}),
    "other keys": pickle.dumps({"QPSK": np.zeros((1, 2, 128))}),
    "swapped keys": pickle.dumps({(0, "QPSK"): np.zeros((1, 2, 128))}),
    "a number": pickle.dumps({("QPSK", 0): 1.0}),
    "objects": pickle.dumps({("QPSK", 0): np.full((1, 2, 128), None)}),
    "I and Q last": pickle.dumps({("QPSK", 0): np.zeros((1, 128, 2))}),
    "two lengths": pickle.dumps({**cells(), ("FM", 0): np.zeros((1, 2, 64))}),
    "not finite": pickle.dumps({("QPSK", 0): np.full((1, 2, 128), np.nan)}),
    "half a decibel": pickle.dumps(cells(snrs=(0.5,))),
}


@pytest.mark.parametrize("fault", BAD_FILES)
def test_a_bad_file_gets_one_line(tmp_path, fault):
    (tmp_path / "data").write_bytes(BAD_FILES[fault])
    refusal(tmp_path / "data")


def test_a_missing_file_a_folder_and_another_npz_get_one_line(tmp_path):
    assert "No such file" in refusal(tmp_path / "absent")
    assert "directory" in refusal(tmp_path)
    np.savez(tmp_path / "other.npz", x=np.zeros(3))
    assert "x, mod, snr, row" in refusal(tmp_path / "other.npz")


def write_2018(path, **changes):
    arrays = {
        "X": np.random.default_rng(0).standard_normal((48, 1024, 2), np.float32),
        "Y": np.eye(24, dtype=np.int64).repeat(2, axis=0),
        "Z": np.tile([[-20], [30]], (24, 1)),
        **changes,
    }
    with h5py.File(path, "w") as file:
        file.update({name: array for name, array in arrays.items() if array is not None})
    return arrays["X"][..., 0] + 1j * arrays["X"][..., 1]


@pytest.mark.parametrize(
    "changes", [{}, {"Y": np.eye(24).repeat(2, axis=0), "Z": np.tile([-20.0, 30.0], 24)}]
)
def test_2018_has_its_classes_in_the_accepted_order(tmp_path, changes):
    frames = write_2018(tmp_path / "data", **changes)
    data = load_radioml(tmp_path / "data").subset([47, 0, 9, 42, 24])
    names = [data.classes[label] for label in data.labels]
    assert names == ["OQPSK", "OOK", "QPSK", "FM", "16QAM"]
    assert data.snr_db.tolist() == [30, -20, 30, -20, -20]
    np.testing.assert_array_equal(data.frames([3, 0, 3, 1]), frames[[42, 47, 42, 0]])
    assert data.frames([]).shape == (0, 1024)


def test_2018_is_never_read_whole(tmp_path):
    count = 150_000  # 1.2 GB of samples, of which only one row is ever written
    with h5py.File(tmp_path / "data", "w") as file:
        file.create_dataset("X", (count, 1024, 2), "f4", chunks=(1, 1024, 2))[-1] = 3
        file["Y"] = np.eye(24, dtype=np.int8)[np.arange(count) % 24]
        file["Z"] = np.zeros((count, 1), np.int8)
    tracemalloc.start()
    data = load_radioml(tmp_path / "data")
    data.split((0.5, 0.5), seed=0)[1].frames(range(100))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6
    assert (data.labels == np.arange(count) % 24).all()
    assert (data.frames([count - 1]) == 3 + 3j).all()


@pytest.mark.parametrize(
    "changes",
    [
        {"Z": None},
        {"Z": np.zeros(47)},
        {"Y": np.zeros((48, 24))},
        {"Y": np.eye(48)},
        {"X": np.zeros((48, 2, 1024))},
    ],
)
def test_a_bad_2018_file_gets_one_line(tmp_path, changes):
    write_2018(tmp_path / "data", **changes)
    refusal(tmp_path / "data")


def test_2018_samples_that_are_not_finite_are_refused_when_read(tmp_path):
    write_2018(tmp_path / "data", X=np.full((48, 1024, 2), np.nan))
    with pytest.raises(DataError, match="not finite"):
        load_radioml(tmp_path / "data").frames([0])


def test_a_shuffled_extract_is_put_back_in_order(tmp_path):
    frames = 64 * np.arange(9)[:, None] + np.arange(128) + 0j
    row = np.random.default_rng(0).permutation(9)
    np.savez(tmp_path / "data.npz", x=frames[row], mod=["FM"] * 9, snr=[0] * 9, row=row)
    data = load_radioml(tmp_path / "data.npz")
    assert data.overlapping
    np.testing.assert_array_equal(everything(data), frames)


@pytest.mark.parametrize(("edition", "count", "classes"), [("10b", 2000, 10), ("04C", 87240, 8)])
def test_the_genuine_extracts_divide_without_a_leak(real_data, edition, count, classes):
    data = load_radioml(real_data / "radioml" / f"rml2016_{edition.lower()}.npz")
    assert (data.name, len(data), len(data.classes)) == (
        f"RML2016.{edition} extract",
        count,
        classes,
    )
    training, test = data.split((0.7, 0.3), seed=0)
    parts = (*training.draw_shots(2, seed=0), test)
    halves = [{half.tobytes() for half in everything(part).reshape(-1, 64)} for part in parts]
    assert sum(map(len, halves)) == len(set().union(*halves))
    assert sum(map(len, parts)) > 0.98 * count
