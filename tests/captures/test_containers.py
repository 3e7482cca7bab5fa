"""One signal in every container, written by independent tools; then each of them damaged."""

import bz2
import contextlib
import gzip
import io
import json
import lzma
import struct
import tarfile
import zipfile
from datetime import datetime, timezone

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from dycocl.captures import list_captures, open_capture, source
from dycocl.errors import CaptureError
from dycocl.tuning import Tuning

WHEN = datetime(2024, 1, 2, 3, 4, 5, tzinfo=timezone.utc)
CODES = np.random.default_rng(0).integers(-128, 128, (1024, 2))  # exact in every format
SAMPLES = (CODES / 128).astype("f4").view("c8").ravel()
URH = "HackRF-20240102_030405-433_92MHz-1MSps-2MHz"


def wav(codes=CODES, subtype="PCM_16", kind="WAV"):
    file = io.BytesIO()
    values = codes / 128 if subtype in ("FLOAT", "DOUBLE") else (codes * 256).astype("i2")
    soundfile.write(file, values, 1_000_000, subtype, format=kind)
    return file.getvalue()


def chunk(name, body):
    return name + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)


def riff(*chunks):
    return chunk(b"RIFF", b"WAVE" + wav()[12:36] + b"".join(chunks))


def tar(files, mode="w"):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode=mode) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            if isinstance(content, str):
                entry.type, entry.linkname, content = tarfile.SYMTYPE, content, b""
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return file.getvalue()


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def pair(stem, data, datatype="cf32_le", **more):
    fields = {"datatype": datatype, "sample_rate": 1e6, **more}
    text = json.dumps({"global": {f"core:{name}": value for name, value in fields.items()}})
    return {f"{stem}.sigmf-data": data, f"{stem}.sigmf-meta": text.encode()}


def containers(codes):
    floats, shorts = (codes / 128).astype("<f4").tobytes(), (codes * 256).astype("<i2").tobytes()
    unsigned = (codes + 128).astype("u1").tobytes()
    blocks = [shorts[start : start + 2048] for start in range(0, len(shorts), 2048)]
    plain = wav(codes)
    return {
        **{
            f"{subtype}.wav": wav(codes, subtype)
            for subtype in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE")
        },
        "rf64.wav": wav(codes, kind="RF64"),
        "extensible.wav": wav(codes, "PCM_24", "WAVEX"),
        "mislabelled.cu8": plain,
        "packed.wav.gz": gzip.compress(plain, mtime=0),
        "crashed.wav": plain[:4] + bytes(4) + plain[8:40] + bytes(4) + shorts,
        "stale.wav": riff(chunk(b"data", shorts[:400])) + shorts[400:],
        "piped.wav": plain[:40] + b"\xff" * 4 + shorts,
        "kiwi.wav": riff(*(chunk(b"kiwi", bytes(10)) + chunk(b"data", each) for each in blocks)),
        f"{URH}.complex": floats,
        f"{URH}.complex16u": unsigned,
        f"{URH}.complex16s": codes.astype("i1").tobytes(),
        f"{URH}.complex32s": shorts,
        f"{URH}.coco": tar({"tmp/tmpfile": floats}, "w:bz2"),
        "x_1Msps.cu8.gz": gzip.compress(unsigned, mtime=0),
        "x_1Msps.cs16.xz": lzma.compress(shorts, preset=0),
        "x_1Msps.cf32.bz2": bz2.compress(floats),
        "be.sigmf": tar(pair("a/b/x", (codes * 256).astype(">i2").tobytes(), "ci16_be")),
        "wide.sigmf": tar(pair("x", (codes << 24).astype("<i4").tobytes(), "ci32_le")),
        "x.sigmf.gz": gzip.compress(tar(pair("x/x", unsigned, "cu8")), mtime=0),
        "x.sigmf.zip": zipped(pair("x/x", shorts, "ci16_le")),
    }


FILES = containers(CODES)


def opened(folder, name, content, **options):
    (folder / name).write_bytes(content)
    return open_capture(folder / name, **options)


def samples_of(capture):
    return np.concatenate([piece.samples for piece in capture.pieces()])


@pytest.mark.parametrize("name", FILES)
def test_every_container_gives_the_same_samples(tmp_path, name):
    capture = opened(tmp_path, name, FILES[name])
    (piece,) = capture.pieces()
    np.testing.assert_array_equal(piece.samples, SAMPLES)
    assert piece.tuning == Tuning(1e6, 433.92e6 if name.startswith(URH) else None)
    assert capture.sample_count == len(SAMPLES)


def test_every_container_gives_the_same_records(tmp_path, signals):
    from dycocl.recognition.band_monitor import BandMonitor
    from dycocl.recognition.scanning import scan_capture

    codes = (signals.band(160_000).view("f4").reshape(-1, 2) * 1024).round().astype(int)
    monitor = BandMonitor(Tuning(1e6))
    first, *others = (
        list(scan_capture(opened(tmp_path, name, content, centre_hz=1e8), monitor))
        for name, content in containers(codes.clip(-128, 127)).items()
    )
    assert [record.modulation for record in first] == ["QPSK", "BPSK"]
    assert all(records == first for records in others)


@pytest.mark.parametrize("name", ["kiwi.wav", "packed.wav.gz", "crashed.wav"])
def test_standard_input(monkeypatch, name):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(FILES[name])))
    capture = open_capture("-")
    assert capture.known_sample_count is None
    np.testing.assert_array_equal(samples_of(capture), SAMPLES)


def test_chunks_around_the_samples(tmp_path):
    auxi = struct.pack("<8H16xI", 2024, 1, 2, 2, 3, 4, 5, 0, 7_100_000)
    before = chunk(b"JUNK", bytes(28)) + chunk(b"auxi", auxi) + chunk(b"note", b"odd")
    content = riff(before, wav()[36:], chunk(b"LIST", bytes(40)))
    capture = opened(tmp_path, "x.wav", content)
    np.testing.assert_array_equal(samples_of(capture), SAMPLES)
    assert capture.tuning == Tuning(1e6, 7.1e6, WHEN)
    assert capture.margins == (44 + len(before), 48)


@pytest.mark.parametrize(
    ("name", "utc"),
    [
        ("SDRSharp_20240102_030405Z_7100000Hz_IQ.wav", WHEN),
        ("HDSDR_20240102_030405Z_7100kHz_RF.wav", WHEN),
        ("SDRuno_20240102_030405Z_7100kHz.wav", WHEN),
        ("20240102T030405Z_7100000_station_iq.wav", WHEN),
        ("baseband_7100000Hz_03-04-05_02-01-2024.wav", None),
        ("HackRF_20240102_030405Z_7100kHz_IQ.wav", None),
    ],
)
def test_wav_names_serve_where_auxi_is_xml(tmp_path, name, utc):
    content = riff(chunk(b"auxi", '<?xml version="1.0"?>'.encode("utf-16-le")), wav()[36:])
    assert opened(tmp_path, name, content).tuning == Tuning(1e6, 7.1e6, utc)


def test_a_wav_whose_size_wrapped_around(tmp_path):
    with (tmp_path / "x.wav").open("wb") as file:
        file.write(wav())
        file.truncate(len(wav()) + 2**32)
    assert open_capture(tmp_path / "x.wav").sample_count == len(SAMPLES) + 2**30


def test_a_cut_file_gives_what_it_has_and_says_so(tmp_path):
    capture = opened(tmp_path, "x.wav", wav()[:-5])
    np.testing.assert_array_equal(samples_of(capture), SAMPLES[:-2])
    assert "unfinished" in capture.describe()
    pieces = opened(tmp_path, "x_1k.cu8.gz", FILES["x_1Msps.cu8.gz"][:-108]).pieces()
    np.testing.assert_array_equal(next(pieces).samples[:900], SAMPLES[:900])
    with pytest.raises(CaptureError, match="cut short"):
        next(pieces)


def test_channels(tmp_path):
    both = np.stack([-SAMPLES, SAMPLES], axis=1).tobytes()
    for name, content in {
        "x.sigmf": tar(pair("x", both, num_channels=2)),
        "x.wav": wav(np.hstack([CODES // 2, CODES])),
    }.items():
        assert "channel 0 of" in opened(tmp_path, name, content).describe()
        np.testing.assert_array_equal(samples_of(open_capture(tmp_path / name, channel=1)), SAMPLES)
        with pytest.raises(CaptureError, match="--channel from 0 to 1"):
            open_capture(tmp_path / name, channel=2)


def test_a_folder_lists_each_recording_once(tmp_path):
    two = tar(pair("../a", bytes(8)) | pair("d/b", bytes(16)))
    with pytest.raises(CaptureError, match=r"holds 2; name one, such as .*x.sigmf/a.sigmf-meta"):
        opened(tmp_path, "x.sigmf", two)
    (tmp_path / "y.bin").write_bytes(bytes(24))
    (tmp_path / "y.sigmf-meta").write_bytes(pair("y", b"", dataset="y.bin")["y.sigmf-meta"])
    assert [open_capture(path).sample_count for path in list_captures(tmp_path)] == [1, 2, 3]


REFUSED = {
    "is mono": ("x.wav", wav(CODES[:, :1])),
    "demodulated audio": ("HDSDR_20240102_030405Z_7100kHz_AF.wav", wav()),
    "not PCM": ("x.wav", wav(subtype="ULAW")),
    "ends before": ("x.wav", wav()[:30]),
    "is not a WAV": ("x.wav", bytes(99)),
    "is empty": ("x.wav", b""),
    "no samples": ("x.wav", riff(chunk(b"data", b""), chunk(b"LIST", bytes(40)))),
    "cut short": ("x.sigmf", FILES["wide.sigmf"][:2000]),
    "is missing": ("x.sigmf", tar(pair("x", "outside.bin"))),
    "'outside.bin' is missing": ("x.sigmf", tar(pair("x", b"", dataset="outside.bin"))),
    "same folder": ("x.sigmf", tar(pair("d/x", b"", dataset="../outside.bin"))),
}


@pytest.mark.parametrize("message", REFUSED)
def test_each_fault_is_named(tmp_path, message):
    (tmp_path / "outside.bin").write_bytes(bytes(80))
    with pytest.raises(CaptureError, match=message):
        opened(tmp_path, *REFUSED[message])


def test_an_archive_that_unpacks_to_too_much(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "ALWAYS_UNPACKED_BYTES", 1000)
    with pytest.raises(CaptureError, match="limit"):
        opened(tmp_path, "x.sigmf.bz2", tar(pair("x", bytes(4 << 20)), "w:bz2"))


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(
    name=st.sampled_from(sorted(FILES)),
    edits=st.lists(st.tuples(st.integers(-200, 200), st.integers(0, 255)), max_size=4),
    length=st.none() | st.integers(0, 3000),
)
def test_any_damage_reads_or_is_refused_cleanly(tmp_path_factory, name, edits, length):
    content = bytearray(FILES[name])
    for position, value in edits:
        content[position] = value
    with contextlib.suppress(CaptureError):
        capture = opened(tmp_path_factory.getbasetemp(), name, content[:length])
        assert capture.describe()
        assert len(samples_of(capture)) == capture.sample_count > 0
