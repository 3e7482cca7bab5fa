import gzip
import json
import os
import tarfile
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest
import sigmf
import soundfile
from sigmf.validate import validate

from dycocl.captures import annotator as annotator_module
from dycocl.captures import list_captures, open_capture
from dycocl.captures.annotator import Annotator
from dycocl.captures.region import labelled_regions
from dycocl.classes import SHIPPED_CLASSES
from dycocl.errors import DycoclError

pytestmark = pytest.mark.filterwarnings("error:Found undeclared extensions")

USERS = [
    {"core:sample_start": 0, "core:label": "Tür", "lab:note": {"by": ["me", None]}},
    {"core:sample_start": 250_000, "core:generator": "gr-dycocl", "core:label": "typed in"},
]


@pytest.fixture
def pair(tmp_path):
    def make(captures=({"core:sample_start": 0, "core:frequency": 433.92e6},), **fields):
        recording = {
            "core:datatype": "ci8",
            "core:version": "1.2.0",
            "core:sample_rate": 1e6,
            "core:extensions": [{"name": "lab", "version": "0.1.0", "optional": True}],
            "lab:serial": 12345678901234567890,
        } | {f"core:{name}": value for name, value in fields.items()}
        document = {"global": recording, "captures": list(captures), "annotations": USERS}
        (tmp_path / "a.sigmf-data").write_bytes(bytes(range(200)) * 8000)
        (tmp_path / "a.sigmf-meta").write_text(json.dumps(document))
        return tmp_path / "a.sigmf-meta"

    return make


def annotate(path, records, **options):
    annotator = Annotator(open_capture(path, **options))
    for record in records:
        annotator.add(record.as_dict())
    annotator.save()
    document = json.loads(annotator.path.read_bytes())
    validate(document)
    return document


def box(entry):
    names = ("sample_start", "sample_count", "freq_lower_edge", "freq_upper_edge")
    return tuple(entry[f"core:{name}"] for name in names)


def test_an_annotation_has_the_box_the_signal_and_the_record(pair, record):
    entry = annotate(pair(), [replace(record, file="/home/me/a")])["annotations"][1]
    assert box(entry) == (200_000, 100_000, 434.145e6, 434.195e6)
    assert entry["core:label"] == "QPSK"
    assert entry["signal:detail"] == {"type": "digital", "mod_class": "psk", "order": 4}
    carried = {name[7:]: value for name, value in entry.items() if name.startswith("dycocl:")}
    del carried["checksum"]
    assert carried == record.as_dict()


def test_every_modulation_has_its_signal_detail(pair, record):
    records = [replace(record, modulation=name) for name in (*SHIPPED_CLASSES, "unknown")]
    entries = annotate(pair(), records)["annotations"][1:-1]
    bare = {each["dycocl:modulation"] for each in entries if "signal:detail" not in each}
    assert bare == {"noise", "carrier", "unknown"}


def test_only_its_own_annotations_are_replaced(pair, record):
    path = pair()
    before = json.loads(path.read_text())
    path.write_text(path.read_text(), "utf-16")  # as Notepad may save it
    path.chmod(0o640)
    data = path.with_suffix(".sigmf-data").stat()
    annotate(path, [replace(record, sample_start=300_000), record])
    after = annotate(path, [])
    added = after["global"]["core:extensions"][1:]
    before["global"]["core:extensions"] += added
    assert after == before and [each["name"] for each in added] == ["dycocl", "signal"]
    assert path.stat().st_mode & 0o777 == 0o640
    assert path.with_suffix(".sigmf-data").stat().st_mtime_ns == data.st_mtime_ns


@pytest.mark.parametrize(
    "edit",
    [
        {"core:label": "my door"},
        {"core:comment": "heard again on Monday"},
        {"core:freq_upper_edge": 434.2e6},
        {"lab:note": 1},
    ],
)
def test_what_the_user_edits_during_a_scan_is_kept(pair, record, edit):
    path = pair()
    document = annotate(path, [record])
    annotator = Annotator(open_capture(path))
    document["annotations"][1] |= edit
    path.write_text(json.dumps(document))
    annotator.save()
    assert json.loads(path.read_bytes()) == document


def test_an_editor_that_only_respells_the_file_changes_no_owner(pair, record):
    path = pair()
    document = annotate(path, [replace(record, offset_hz=-0.0)])
    respelt = json.dumps(document, sort_keys=True).replace("-0.0,", "0,").replace(".0,", ",")
    path.write_text(respelt)
    assert annotate(path, [])["annotations"] == USERS


def test_the_users_numbers_keep_every_digit(pair, record):
    numbers = "[1700000000.123456789, 0.10000000000000001, 1e400, 1e-400, 2.50]"
    path = pair()
    path.write_text(
        path.read_text().replace("12345678901234567890", numbers).replace("null", numbers)
    )
    annotate(path, [record])
    document = json.loads(path.read_text(), parse_float=Decimal)
    expected = json.loads(numbers, parse_float=Decimal)
    assert document["global"]["lab:serial"] == expected
    assert document["annotations"][0]["lab:note"]["by"][1] == expected


def test_only_the_users_labels_are_lessons(pair, record):
    path = pair()
    document = annotate(path, [replace(record, label="bell"), replace(record, label="bell")])
    document["annotations"][2]["core:label"] = "gate"
    path.write_text(json.dumps(document))
    assert [name for name, _ in labelled_regions(open_capture(path))] == ["Tür", "gate", "typed in"]


def test_nothing_is_written_through_a_link_to_another_folder(tmp_path):
    (folder := tmp_path / "inbox").mkdir()
    (path := folder / "g001_868M_1000k.cu8").write_bytes(bytes(range(200)))
    (folder / f"{path.name}.sigmf-meta").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(DycoclError, match="link to another folder"):
        Annotator(open_capture(path))


def test_an_annotated_link_with_a_link_for_viewers_is_one_recording(tmp_path, record):
    (folder := tmp_path / "links").mkdir()
    (tmp_path / "stored").write_bytes(bytes(range(200)))
    (path := folder / "dump.bin").symlink_to(tmp_path / "stored")
    annotate(path, [record], sample_format="cu8", sample_rate_hz=1e6)
    (folder / "dump.bin.sigmf-data").symlink_to(path.name)
    assert list_captures(folder) == [path]
    capture = open_capture(path)
    assert (capture.name, capture.sample_rate_hz) == (str(path), 1e6)


def test_boxes_follow_the_metadata_whatever_the_options_say(pair, record):
    captures = [
        {"core:sample_start": 1000, "core:frequency": 100e6},
        {"core:sample_start": 201_000, "core:frequency": 200e6},
    ]
    records = [replace(record, sample_start=start) for start in (0, 200_000)]
    document = annotate(pair(captures, offset=1000), records, sample_rate_hz=2e6, centre_hz=5e6)
    assert [box(entry) for entry in document["annotations"][1:3]] == [
        (1000, 100_000, 100.1125e6, 100.1375e6),
        (201_000, 100_000, 200.1125e6, 200.1375e6),
    ]
    assert document["captures"] == captures and document["global"]["core:sample_rate"] == 1e6


def test_edges_are_offsets_until_the_centre_is_known(pair, record):
    path = pair(captures=[])
    document = annotate(path, [record])
    assert document["captures"] == [{"core:sample_start": 0}]
    assert box(document["annotations"][1])[2:] == (225e3, 275e3)
    document = annotate(path, [record], centre_hz=1e6)
    assert document["captures"] == [{"core:sample_start": 0, "core:frequency": 1e6}]
    assert box(document["annotations"][1])[2:] == (1225e3, 1275e3)


def test_raw_files_of_one_stem_each_get_metadata_that_sigmf_reads(tmp_path, record):
    stem = tmp_path / "gqrx_20240102_030405_100000000_1000000_fc"
    for suffix, component in ((".cs8", "i1"), (".cs16", "<i2")):
        np.arange(600_000).astype(component).tofile(f"{stem}{suffix}")
        annotate(f"{stem}{suffix}", [replace(record, label=suffix)])
    for suffix in (".cs8", ".cs16"):
        raw, described = (open_capture(f"{stem}{suffix}{end}") for end in ("", ".sigmf-meta"))
        assert next(described.pieces()).tuning == next(raw.pieces()).tuning
        recording = sigmf.sigmffile.fromfile(f"{stem}{suffix}.sigmf-meta")
        assert np.array_equal(recording.read_samples(0, 99), next(raw.pieces()).samples[:99])
        assert [each["core:label"] for each in recording.get_annotations()] == [suffix]


def test_a_corrected_option_corrects_a_raw_files_metadata(tmp_path, record):
    (path := tmp_path / "dump.bin").write_bytes(bytes(range(200)) * 8000)
    annotate(path, [record], sample_format="cu8", sample_rate_hz=2e6, centre_hz=1e6)
    document = annotate(path, [record], sample_format="cs8", sample_rate_hz=1e6, centre_hz=2e6)
    assert document["global"]["core:datatype"] == "ci8"
    assert document["global"]["core:sample_rate"] == 1e6
    assert box(document["annotations"][0])[2:] == (2225e3, 2275e3)


def test_metadata_of_another_recording_is_left_alone(pair, tmp_path):
    before = pair().read_bytes()
    (path := tmp_path / "a").write_bytes(bytes(range(200)))
    with pytest.raises(DycoclError, match="another recording"):
        Annotator(open_capture(path, sample_format="cu8", sample_rate_hz=1e6))
    assert (tmp_path / "a.sigmf-meta").read_bytes() == before


@pytest.mark.parametrize("annotations", [{}, [3], [{"core:sample_start": "soon"}], [{}]])
def test_damaged_annotations_are_refused_before_the_scan(pair, annotations):
    path = pair()
    path.write_text(json.dumps(json.loads(path.read_text()) | {"annotations": annotations}))
    with pytest.raises(DycoclError, match="/annotations"):
        Annotator(open_capture(path))


def test_each_channel_keeps_its_own_annotations(pair, record):
    path = pair(num_channels=2)
    for channel in (0, 1, 1):
        entries = annotate(path, [record], channel=channel)["annotations"]
    assert [each["dycocl:channel"] for each in entries[1:-1]] == [0, 1]


def test_a_wav_files_metadata_steps_over_its_header(signals, tmp_path, record):
    samples = signals.noise(1000, 0.01)
    soundfile.write(path := tmp_path / "a.wav", samples.view("f4").reshape(-1, 2), 48_000, "FLOAT")
    annotate(path, [replace(record, sample_start=0)])
    recording = sigmf.sigmffile.fromfile(f"{path}.sigmf-meta")
    assert np.array_equal(recording.read_samples(0, 1000), samples)
    assert recording.get_annotations()[0]["core:sample_count"] == 1000


def test_a_new_recording_under_an_old_name_is_not_read_by_the_old_metadata(tmp_path, record):
    (path := tmp_path / "g001_868M_1000k.cu8").write_bytes(bytes(range(200)))
    annotate(path, [record], sample_rate_hz=2e6)
    assert open_capture(path).sample_rate_hz == 2e6
    os.utime(f"{path}.sigmf-meta", (0, 0))
    assert open_capture(path).sample_rate_hz == 1e6
    with pytest.raises(DycoclError, match="earlier recording"):
        Annotator(open_capture(path))
    annotate(path, [record], sample_rate_hz=2e6)  # they agree, as after copying a folder


def test_the_name_completes_a_raw_files_metadata(tmp_path):
    (path := tmp_path / "g001_868M_1000k.cu8").write_bytes(bytes(range(200)))
    metadata = {"global": {"core:dataset": path.name, "core:sample_rate": 2e6}}
    (tmp_path / f"{path.name}.sigmf-meta").write_text(json.dumps(metadata))
    assert "cu8 (name), 2 MS/s (metadata), 868 MHz (name)" in open_capture(path).describe()


def test_what_sigmf_cannot_describe_is_refused_before_the_scan(pair, tmp_path):
    (tmp_path / "g001_868M_1000k.cu8.gz").write_bytes(gzip.compress(bytes(range(200))))
    soundfile.write(tmp_path / "deep.wav", np.zeros((99, 2)), 48_000, "PCM_24")
    with tarfile.open(tmp_path / "a.sigmf", "w") as archive:
        for path in (pair(), tmp_path / "a.sigmf-data"):
            archive.add(path, path.name)
    for name in ("g001_868M_1000k.cu8.gz", "deep.wav", "a.sigmf"):
        with pytest.raises(DycoclError, match="cannot be annotated"):
            Annotator(open_capture(tmp_path / name))


def test_metadata_never_grows_past_what_can_be_read_back(pair, record, monkeypatch):
    monkeypatch.setattr(annotator_module, "MAX_METADATA_BYTES", 5000)
    path = pair()
    before = path.read_bytes()
    with pytest.raises(DycoclError, match="limit"):
        annotate(path, [record] * 10)
    assert path.read_bytes() == before
