import json
import pickle

import pytest
import safetensors.torch
import torch

from dycocl.classes import SHIPPED_CLASSES
from dycocl.errors import ModelError
from dycocl.model.config import compact
from dycocl.model.device import prepare_device
from dycocl.model.file import Description, Model, load_model, save_model, shipped_model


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
    assert torch.equal(loaded.network(frames), model.network(frames))
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:-100] + bytes([content[-100] ^ 1]) + content[-99:],
        lambda content: b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n",
        lambda content: pickle.dumps({"weights": [1.0]}),
        lambda content: safetensors.torch.save({"weights": torch.ones(1)}),
    ],
    ids=["empty", "truncated", "one bit", "LFS pointer", "pickle", "another project's"],
)
def test_a_damaged_file_is_refused_in_one_line(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ModelError, match=path.name) as error:
        load_model(path)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "newer release"),
        ({"classes": ["a", "b", "c"]}, "do not fit"),
        ({"network": {"frame_length": 128, "fusion_width": 1 << 16}}, "do not fit"),
    ],
)
def test_a_description_that_does_not_fit_is_refused(path, change, message):
    with safetensors.safe_open(path, "pt") as file:
        metadata = file.metadata()
    metadata["dycocl"] = json.dumps(json.loads(metadata["dycocl"]) | change)
    path.write_bytes(safetensors.torch.save(safetensors.torch.load_file(path), metadata))
    with pytest.raises(ModelError, match=message):
        load_model(path)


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
