import json
import os
import pickle
import random
from dataclasses import replace

import pytest
import safetensors.torch
import torch

from dycocl.classes import SHIPPED_CLASSES
from dycocl.errors import ModelError
from dycocl.model.config import compact
from dycocl.model.device import prepare_device
from dycocl.model.file import Description, Model, load_model, save_model
from dycocl.model.shipped import shipped_model
from dycocl.model.taught import Signature

SIGNATURE = Signature(modulation="OOK", embedding=(0.144,) * 48, bandwidth_hz=1e3)


@pytest.fixture
def model():
    torch.manual_seed(0)
    description = Description(network=compact(128), classes=("zz", "aa"))
    model = Model.untrained(description)
    model.modules.eval()
    return model


@pytest.fixture
def path(model, tmp_path):
    save_model(model, tmp_path / "model.safetensors")
    return tmp_path / "model.safetensors"


def test_a_model_comes_back_with_its_names_in_order(model, path):
    loaded = load_model(path)
    frames = torch.randn(3, 128, dtype=torch.complex64)
    assert loaded.description.classes == ("zz", "aa")
    # MKL rounds differently for weights at other addresses.
    torch.testing.assert_close(loaded.network(frames), model.network(frames), atol=1e-6, rtol=0)
    assert list(path.parent.iterdir()) == [path]


def refusal(path):
    with pytest.raises(ModelError, match=path.name) as error:
        load_model(path)
    assert "\n" not in str(error.value) and len(str(error.value)) < 600
    return str(error.value)


def redescribe(path, change):
    with safetensors.safe_open(path, "pt") as file:
        metadata = file.metadata()
    metadata["dycocl"] = json.dumps(json.loads(metadata["dycocl"]) | change)
    path.write_bytes(safetensors.torch.save(safetensors.torch.load(path.read_bytes()), metadata))


def network(**change):
    return {"network": compact(128).model_dump() | change}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: b"", "not a model"),
        (lambda content: content[: len(content) // 2], "damaged"),
        (lambda content: content[:-100] + bytes([content[-100] ^ 1]) + content[-99:], "checksum"),
        (lambda content: b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "lfs pull"),
        (lambda content: b"<!DOCTYPE html><title>Not Found</title>", "web page"),
        (lambda content: pickle.dumps({"weights": [1.0]}), "not a model"),
        (lambda content: safetensors.torch.save({"weights": torch.ones(1)}), "not a gr-dycocl"),
    ],
)
def test_a_damaged_file_is_refused_in_one_line(path, damage, message):
    path.write_bytes(damage(path.read_bytes()))
    assert message in refusal(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "newer release"),
        ({"classes": ["a", "b", "c"]}, "do not fit"),
        ({"classes": ["a"] * 100_000}, "at most 1024"),
        ({"calibration": {"temperature": 1e-300}}, "NaN or Inf"),
        ({"taught": {"bell": [{}] * 1000}}, "faults"),
        ({"taught": {"bell": [{}] * 10_001}}, "taught examples is over"),
        ({"recipe": {"note": "x" * (8 << 20)}}, "over 8 MiB"),
        (network(fusion_width=4096), "do not fit"),
        (network(stem=[[24, 8, 16], [32, 4, 1], [40, 2, 1]]), "damaged"),
        (network(depth=10**9), "depth is over"),
        (network(spectral_stem=[[1, 1, 10**30]] * 100_000), "depth is over"),
        (network(head_width=10**30), "width is over"),
        (network(frame_length=1 << 62), "frame length is over"),
        (network(frame_length=1 << 16, gaf_size=1 << 16), "field or window is over"),
    ],
)
def test_a_description_that_is_wrong_or_enormous_is_refused(path, change, message):
    redescribe(path, change)
    assert message in refusal(path)


def test_an_enormous_file_is_refused(path):
    os.truncate(path, (256 << 20) + 1)
    assert "256 MiB" in refusal(path)


def test_weights_that_diverged_are_refused(model, path):
    model.network.heads[0][0].bias.data.fill_(torch.nan)
    save_model(model, path)
    assert "NaN or Inf" in refusal(path)


def test_what_could_not_be_read_again_is_not_written(model, path):
    before = path.read_bytes()
    description = model.description.model_copy(update={"taught": {"bell": (SIGNATURE,) * 10_001}})
    with pytest.raises(ModelError, match=r"not written.*10,000"):
        save_model(replace(model, description=description), path)
    assert path.read_bytes() == before


def test_any_damage_to_the_header_gives_a_model_or_one_line(path):
    content, rng = path.read_bytes(), random.Random(0)
    start = content.index(b"format_version")
    for span in [range(8 + int.from_bytes(content[:8], "little")), range(start, start + 500)] * 100:
        damaged = bytearray(content)
        damaged[rng.choice(span)] = rng.choice(b'0123456789-."\\\xff')
        path.write_bytes(damaged)
        try:
            load_model(path)
        except ModelError as error:
            assert "\n" not in str(error)


@pytest.mark.parametrize("frame_length", [128, 1024])
def test_the_shipped_models_are_small_and_know_every_class(frame_length):
    path = shipped_model(frame_length)
    description = load_model(path).description
    assert path.stat().st_size < 3e6
    assert description.network.frame_length == frame_length
    assert description.classes == (*SHIPPED_CLASSES, "unknown")


@pytest.mark.parametrize("name", ["cuda:99", "gpu", ""])
def test_a_device_that_is_not_there_is_refused(name):
    with pytest.raises(ModelError, match="not available"):
        prepare_device(name)
