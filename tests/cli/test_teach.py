import json

import numpy as np
import pytest
import torch
import yaml
from typer.testing import CliRunner

from dycocl.cli import app
from dycocl.errors import DycoclError
from dycocl.model.file import load_model
from dycocl.model.shipped import shipped_model


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def labels(model, capture):
    lines = run("scan", "--json", "--model", model, capture).stdout.splitlines()
    return [json.loads(line)["label"] for line in lines]


@pytest.fixture
def remote(signals, tmp_path):
    """Writes a mostly idle capture of a remote control: four repeats of 24 PWM bits."""

    def record(name, unit_us, *, rate=250e3, offset_hz=40e3, gain=1.0, seed=0):
        bits = np.random.default_rng(seed).integers(2, size=24)
        chips = [chip for bit in bits for chip in (1, bit, bit, 0)] + [1] + [0] * 31
        time = np.arange(int(0.6 * rate)) / rate
        index = ((time - 0.2) * 1e6 // unit_us).astype(int)
        key = np.take(chips, index, mode="wrap") * (index >= 0) * (index < 4 * len(chips))
        samples = key * np.exp(2j * np.pi * offset_hz * time) + signals.noise(len(time), 0.02, seed)
        path = tmp_path / f"{name}_433.92M_{rate / 1e3:g}k.cf32"
        (0.1 * gain * samples).astype(np.complex64).tofile(path)
        return path

    return record


def test_one_example_is_recognised_at_another_frequency_gain_rate_and_message(remote, tmp_path):
    model = tmp_path / "home.safetensors"
    said = run("teach", "-o", model, f"zz={remote('a', 300)}", f"aa={remote('b', 450)}").stdout
    assert "zz: took OOK at 433.9" in said
    elsewhere = {"rate": 1e6, "offset_hz": -210e3, "gain": 0.01, "seed": 1}
    assert labels(model, remote("c", 300, **elsewhere)) == ["zz"]
    assert labels(model, remote("d", 450, **elsewhere)) == ["aa"]
    assert labels(model, remote("stranger", 200)) == ["OOK"]

    taught, shipped = load_model(model), load_model(shipped_model(1024))
    torch.testing.assert_close(
        taught.network.state_dict(), shipped.network.state_dict(), atol=0, rtol=0
    )
    assert model.stat().st_size - shipped_model(1024).stat().st_size < 10_000  # so, no samples


def test_a_model_can_be_extended_listed_and_made_to_forget(remote, tmp_path):
    model = tmp_path / "home.safetensors"
    run("teach", "-o", model, f"bell={remote('a', 300)}")
    twin = run("teach", "-o", model, "--model", model, f"gate={remote('b', 300, seed=1)}")
    assert "bell and gate are too alike" in twin.stderr
    assert list(yaml.safe_load(run("info", model).stdout)["taught"]) == ["bell", "gate"]
    run("teach", "-o", model, "--model", model, "--forget", "bell")
    assert labels(model, remote("a", 300)) == ["gate"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], ["it", "BPSK"]),
        (["--time", "0.2:0.3"], ["QPSK", "it"]),
        (["--band", "99.6M:99.8M"], ["QPSK", "it"]),
        (["--band", "-400k:0"], ["QPSK", "it"]),
    ],
)
def test_a_range_chooses_among_several_signals(signals, tmp_path, options, expected):
    capture, model = tmp_path / "band_100M_1000k.cf32", tmp_path / "model"
    signals.band().tofile(capture)
    said = run("teach", "-o", model, f"it={capture}", *options).stdout
    assert ("left BPSK" in said) == (not options)
    assert labels(model, capture) == expected


def test_labelled_annotations_are_lessons(signals, tmp_path):
    signals.band().tofile(tmp_path / "band.sigmf-data")
    edges = {"core:freq_lower_edge": 99.65e6, "core:freq_upper_edge": 99.75e6}
    metadata = {
        "global": {"core:datatype": "cf32_le", "core:sample_rate": 1e6},
        "captures": [{"core:sample_start": 0, "core:frequency": 100e6}],
        "annotations": [
            {"core:sample_start": 0, "core:comment": "no label"},
            {"core:sample_start": 0, "core:label": "QPSK"},
            {"core:sample_start": 0, "core:label": "beacon", **edges},
            {"core:sample_start": 45_000, "core:sample_count": 70_000, "core:label": "<link>"},
        ],
    }
    (tmp_path / "band.sigmf-meta").write_text(json.dumps(metadata))
    run("teach", "-o", tmp_path / "model", tmp_path / "band")
    assert labels(tmp_path / "model", tmp_path / "band") == ["<link>", "beacon"]


def test_a_refusal_names_its_cause_and_changes_no_file(remote, signals, tmp_path):
    model, bell, idle = tmp_path / "model", remote("a", 300), tmp_path / "idle_1M_250k.cf32"
    (signals.noise(200_000) + 0.3 * 1j ** np.arange(200_000)).astype(np.complex64).tofile(idle)
    run("teach", "-o", model, f"bell={bell}")
    before = model.read_bytes()
    extend = ("--model", model)
    for arguments, message in [
        ([f"gate={bell}"], "--overwrite"),
        ([*extend, f"gate={bell}", f"idle={idle}"], "only noise"),
        ([*extend, f"OOK={bell}"], "own answers"),
        ([*extend, f"={bell}"], "no name"),
        ([*extend, bell], "no labelled"),
        (["--overwrite", "-o", bell, f"gate={bell}"], "one of the recordings"),
        ([*extend, "gate"], "NAME=CAPTURE"),
        ([*extend, "--forget", "gate"], "not taught"),
        ([*extend, f"gate={bell}", "--time", "2:1"], "lower value first"),
    ]:
        with pytest.raises(DycoclError, match=message):
            run("teach", "-o", model, *arguments)
    assert model.read_bytes() == before
