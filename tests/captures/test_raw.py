import csv
import gzip
import os
from datetime import datetime, timezone
from pathlib import Path

import numpy as np
import pytest

from dycocl.captures import open_capture
from dycocl.captures.formats import SampleFormat
from dycocl.captures.piece import PIECE_SAMPLES
from dycocl.errors import CaptureError
from dycocl.tuning import Tuning

FORMATS = Path(__file__).parents[3] / "shared/data/formats"
WHEN = datetime(2024, 1, 2, 3, 4, 5, tzinfo=timezone.utc)
STORED = {  # the sample 0.5 - 0.25j
    "cu8": np.array([192, 96], "u1"),
    "cs8": np.array([64, -32], "i1"),
    "cu16": np.array([49152, 24576], "<u2"),
    "cs16": np.array([16384, -8192], "<i2"),
    "cf32": np.array([0.5, -0.25], "<f4"),
}


def written(path, data=bytes(16)):
    path.write_bytes(data)
    return path


@pytest.mark.parametrize(
    ("name", "stored", "tuning"),
    [
        ("g001_433.92M_250k.cu8", "cu8", Tuning(250e3, 433.92e6)),
        ("g001_868m_1000K.data", "cu8", Tuning(1e6, 868e6)),
        ("x_1.09GHz_2Msps.CS16", "cs16", Tuning(2e6, 1.09e9)),
        ("BW125_48k.cfile", "cf32", Tuning(48e3)),
        ("433M_or_868M_250k.cs8", "cs8", Tuning(250e3)),
        ("gqrx_20240102_030405_100000000_1800000_fc.raw", "cf32", Tuning(1.8e6, 1e8, WHEN)),
        ("gqrx_20249999_030405_100000000_1800000_fc.raw", "cf32", Tuning(1.8e6, 1e8)),
        ("2024-01-02_03-04-05_6000000SPS_1701300000Hz.s16", "cs16", Tuning(6e6, 1701.3e6, WHEN)),
        (
            "2024-01-02_03-04-05-250_6000000SPS_1701300000Hz.cs8",
            "cs8",
            Tuning(6e6, 1701.3e6, WHEN.replace(microsecond=250_000)),
        ),
        ("HackRF-20240102_030405-433_92MHz-2MSps-1MHz.complex16s", "cs8", Tuning(2e6, 433.92e6)),
        ("RTL-SDR-433_92MHz-250KSps-250KHz.complex16u", "cu8", Tuning(250e3, 433.92e6)),
        ("USRP-2_4GHz-2_5MSps-2MHz.complex32s", "cs16", Tuning(2.5e6, 2.4e9)),
        ("x-868MHz-1MSps.complex32u", "cu16", Tuning(1e6, 868e6)),
        ("name-f4.339200e+08-s2.000000e+06-t20240102030405.cfile", "cf32", Tuning(2e6, 433.92e6)),
    ],
)
def test_a_name_gives_format_and_tuning(tmp_path, name, stored, tuning):
    (piece,) = open_capture(written(tmp_path / name, STORED[stored].tobytes())).pieces()
    assert piece.tuning == tuning
    assert piece.samples.dtype == np.complex64
    assert piece.samples.tolist() == [0.5 - 0.25j]


def test_options_override_the_name(tmp_path):
    path = written(tmp_path / "g001_433.92M_250k.cu8", STORED["cs16"].tobytes())
    (piece,) = open_capture(path, sample_rate_hz=1e6, centre_hz=0, sample_format="cs16").pieces()
    assert (piece.samples.tolist(), piece.tuning) == ([0.5 - 0.25j], Tuning(1e6, 0))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("x.cu8", {}, "give --rate"),
        ("x_250k_1000k.cu8", {}, "give --rate"),
        ("x_250k.raw", {}, "give --format"),
        ("x_250k.s16", {}, "give --format"),  # complex to SatDump, real to others
        ("x.bin", {}, "--format .* and --rate"),
        ("x.cu8", {"sample_rate_hz": 0}, "positive --rate"),
        ("x_250k.cu8", {"sample_format": "mp3"}, "give --format"),
        ("x_250k.cu8", {"sample_format": "rf32_le"}, "real"),
    ],
)
def test_what_is_not_known_is_asked_for(tmp_path, name, options, message):
    with pytest.raises(CaptureError, match=f"{name}: .*{message}"):
        open_capture(written(tmp_path / name), **options)


def test_a_long_file_comes_in_bounded_pieces_without_its_cut_off_sample(tmp_path):
    ramp = np.arange(2 * PIECE_SAMPLES + 7).astype(np.complex64)
    pieces = list(open_capture(written(tmp_path / "x_1k.cf32", ramp.tobytes() + b"abc")).pieces())
    assert [piece.tuning for piece in pieces] == [Tuning(1e3), None, None]
    np.testing.assert_array_equal(np.concatenate([piece.samples for piece in pieces]), ramp)


def test_paths_that_hold_no_samples(tmp_path):
    os.mkfifo(tmp_path / "fifo_1k.cu8")
    written(tmp_path / "tiny_1k.cu8", b"x")
    for name, message in [
        ("absent.cu8", "No such file"),
        (".", "folder"),
        ("fifo_1k.cu8", "pipe"),
        ("tiny_1k.cu8", "no samples"),
    ]:
        with pytest.raises(CaptureError, match=message):
            open_capture(tmp_path / name)


def test_a_file_that_shrinks_is_an_error(tmp_path):
    capture = open_capture(written(tmp_path / "x_1k.cu8"))
    written(capture.data_path, b"ab")
    with pytest.raises(CaptureError, match="shrank"):
        list(capture.pieces())


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        ("web page", b"\n\n<!DOCTYPE html>\n<html>"),
        ("Git LFS", b"version https://git-lfs.github.com/spec/v1\n"),
        ("text", b"404: Not Found"),
        ("NumPy", b"\x93NUMPY\x01\x00"),
        ("zstd", b"\x28\xb5\x2f\xfd\x00\x00"),
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_other_things_are_never_read_as_samples(tmp_path, kind, data, pack):
    with pytest.raises(CaptureError, match=f"cu8: is .*{kind}"):
        open_capture(written(tmp_path / "x_250k.cu8", pack(data)), sample_format="cu8")


def test_the_values_are_shown_with_their_origins(tmp_path):
    capture = open_capture(written(tmp_path / "g001_433.92M_250k.cu8"), sample_rate_hz=1e6)
    assert capture.describe() == "raw I/Q, cu8 (name), 1 MS/s (--rate), 433.92 MHz (name)"


@pytest.mark.skipif(not FORMATS.is_dir(), reason="needs the recordings in ../shared")
def test_real_files_read_as_their_authors_say():
    for row in csv.DictReader((FORMATS / "formats.csv").read_text().splitlines()):
        path, needed = FORMATS / row["file"], row["options_needed"]
        rate_hz = float(row["sample_rate"] or 1e6)
        datatype = row["datatype"].removeprefix("wav ")
        capture = open_capture(
            path,
            sample_rate_hz=rate_hz if "--rate" in needed else None,
            sample_format=datatype if "--format" in needed else None,
        )
        assert capture.sample_format == SampleFormat.named(datatype)
        assert (capture.sample_count, capture.sample_rate_hz) == (int(row["n_samples"]), rate_hz)
        pieces = list(capture.pieces())
        assert sum(len(piece.samples) for piece in pieces) == capture.sample_count
        # The CSV also has centres that only the file's author knew.
        if "--format" not in needed:
            assert (pieces[0].tuning.centre_hz or 0) == float(row["centre_freq"] or 0)
