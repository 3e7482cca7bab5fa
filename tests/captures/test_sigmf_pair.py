import contextlib
import json
from datetime import datetime, timezone

import numpy as np
import pytest
import sigmf
from hypothesis import given, settings
from hypothesis import strategies as st

from dycocl.captures import open_capture, sigmf_pair
from dycocl.errors import CaptureError
from dycocl.tuning import Tuning

RAMP = np.arange(10).astype("<c8")
WIDE_TYPES = [
    f"c{kind}_{order}"
    for kind in ("f32", "f64", "i32", "i16", "u32", "u16")
    for order in ("le", "be")
]


def core(fields):
    return {f"core:{name}": value for name, value in fields.items()}


def write_pair(folder, data=RAMP.data, captures=(), encoding="utf-8", **fields):
    metadata = {
        "global": core({"datatype": "cf32_le", "sample_rate": 1e3, "version": "1.2.0"} | fields),
        "captures": [core(capture) for capture in captures],
        "annotations": [],
    }
    (folder / "x.1.sigmf-data").write_bytes(data)
    (folder / "x.1.sigmf-meta").write_text(json.dumps(metadata), encoding)
    return folder / "x.1.sigmf-meta"


def read(path, **options):
    """Each piece as its ramp values and its centre."""
    pieces = open_capture(path, **options).pieces()
    return [(piece.samples.real.tolist(), piece.tuning.centre_hz) for piece in pieces]


@pytest.mark.parametrize("datatype", ["ci8", "cu8", *WIDE_TYPES])
def test_every_complex_datatype_reads_as_in_sigmf_python(tmp_path, datatype):
    rng = np.random.default_rng(0)
    data = rng.bytes(800)
    if datatype[1] == "f":
        order = "<" if datatype.endswith("le") else ">"
        data = rng.normal(size=100).astype(f"{order}f{int(datatype[2:4]) // 8}").tobytes()
    path = write_pair(tmp_path, data, [{"sample_start": 0}], datatype=datatype)
    (piece,) = open_capture(path).pieces()
    np.testing.assert_allclose(piece.samples, sigmf.fromfile(str(path)).read_samples(), atol=1e-6)


@pytest.mark.parametrize("name", ["x.1.sigmf-meta", "x.1.sigmf-data", "x.1"])
def test_a_pair_opens_by_either_file_or_the_stem(tmp_path, name):
    write_pair(tmp_path)
    assert read(tmp_path / name) == [(list(range(10)), None)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_metadata_saved_on_windows(tmp_path, encoding):
    assert open_capture(write_pair(tmp_path, encoding=encoding)).sample_count == 10


def test_captures_with_header_and_trailing_bytes(tmp_path):
    data = b"RIFF....WAVE" + RAMP[:4].tobytes() + b"hdr" + RAMP[4:].tobytes() + bytes(17)
    captures = [
        {"sample_start": 0, "header_bytes": 12, "frequency": 1e6},
        {"sample_start": 4, "header_bytes": 3},
        {"sample_start": 7, "frequency": 3e6},
        {"sample_start": 99, "frequency": 4e6},  # the recording was cut short
    ]
    path = write_pair(tmp_path, data, captures, trailing_bytes=17)
    assert read(path) == [([0, 1, 2, 3], 1e6), ([4, 5, 6], None), ([7, 8, 9], 3e6)]
    assert {centre for _, centre in read(path, centre_hz=5.0)} == {5.0}


@pytest.mark.parametrize("first", [0, 500])
def test_indices_count_from_the_offset_or_from_the_file(tmp_path, first):
    captures = [{"sample_start": first, "frequency": 1}, {"sample_start": first + 8}]
    assert read(write_pair(tmp_path, captures=captures, offset=500)) == [
        (list(range(8)), 1),
        ([8, 9], None),
    ]


def test_samples_before_the_first_capture_are_kept(tmp_path):
    path = write_pair(tmp_path, captures=[{"sample_start": 8, "frequency": 1}])
    assert read(path) == [(list(range(8)), None), ([8, 9], 1)]


@pytest.mark.parametrize(
    ("stamp", "known"),
    [
        ("2024-01-02T03:04:05.123456111Z", True),
        ("2024-01-02T05:04:05.123456+02:00", True),
        ("2024-01-02T03:04:05.123456", True),
        ("last Tuesday", False),
    ],
)
def test_the_time_is_utc_or_unknown(tmp_path, stamp, known):
    (piece,) = open_capture(write_pair(tmp_path, captures=[{"datetime": stamp}])).pieces()
    utc = datetime(2024, 1, 2, 3, 4, 5, 123456, timezone.utc)
    assert piece.tuning == Tuning(1e3, None, utc if known else None)


def test_a_dataset_of_another_name_must_lie_in_the_folder(tmp_path):
    folder = tmp_path / "recordings"
    folder.mkdir()
    outside = tmp_path / "outside.bin"
    outside.write_bytes(bytes(80))
    (folder / "inside.bin").write_bytes(RAMP[:2].tobytes())
    (folder / "link.bin").symlink_to(outside)
    assert read(write_pair(folder, dataset="inside.bin")) == [([0, 1], None)]
    for dataset in ("../outside.bin", str(outside), "link.bin"):
        with pytest.raises(CaptureError, match="folder"):
            open_capture(write_pair(folder, dataset=dataset))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"sample_rate": None}, "give --rate"),
        ({"sample_rate": float("nan")}, "positive --rate"),
        ({"sample_rate": "fast"}, "/global/core:sample_rate"),
        ({"datatype": "ri16_le"}, "real"),
        ({"num_channels": 2000}, "2000 channels"),
        ({"dataset": "gone.bin"}, "'gone.bin' is missing"),
        ({"trailing_bytes": 80}, "no samples"),
        ({"data": b"<html>"}, "web page"),
        ({"captures": [{"header_bytes": -1}]}, "/captures/0/core:header_bytes"),
        ({"captures": [{"sample_start": 5}, {"sample_start": 0}]}, "order"),
    ],
)
def test_each_fault_is_named(tmp_path, fields, message):
    with pytest.raises(CaptureError, match=message):
        open_capture(write_pair(tmp_path, **fields))


@pytest.mark.parametrize(
    ("text", "message"),
    [("{", "not JSON"), ("[" * 99_999, "not JSON"), ("[]", "JSON object"), ("<html>", "web page")],
    ids=["cut", "nested", "list", "page"],
)
def test_metadata_that_is_not_sigmf(tmp_path, text, message):
    path = write_pair(tmp_path)
    path.write_text(text)
    with pytest.raises(CaptureError, match=message):
        open_capture(path)


def test_oversized_metadata_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sigmf_pair, "MAX_METADATA_BYTES", 50)
    with pytest.raises(CaptureError, match="limit"):
        open_capture(write_pair(tmp_path))


VALUES = st.integers(0, 20) | st.integers() | st.floats() | st.text() | st.none()


@settings(derandomize=True, deadline=None, database=None)
@given(
    fields=st.dictionaries(
        st.sampled_from(["datatype", "sample_rate", "offset", "dataset", "trailing_bytes"]),
        VALUES,
        max_size=2,
    ),
    captures=st.lists(
        st.dictionaries(
            st.sampled_from(["sample_start", "header_bytes", "frequency", "datetime"]), VALUES
        ),
        max_size=3,
    ),
)
def test_any_metadata_reads_or_is_refused_cleanly(tmp_path_factory, fields, captures):
    path = write_pair(tmp_path_factory.getbasetemp(), captures=captures, **fields)
    with contextlib.suppress(CaptureError):
        assert 0 < sum(len(piece.samples) for piece in open_capture(path).pieces()) <= len(RAMP)
