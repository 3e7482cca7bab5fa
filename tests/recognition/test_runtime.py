import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from dycocl.errors import ModelError
from dycocl.model.config import compact, paper
from dycocl.model.file import Description, Model, save_model
from dycocl.model.network import sharpened_log_probabilities
from dycocl.recognition.engine import Engine
from dycocl.recognition.runtime.gpu import half_precision_pass
from dycocl.recognition.runtime.inference import Inference
from dycocl.simulation.generated import REPLICA
from dycocl.simulation.simulator import Simulator

every_model = pytest.mark.parametrize("name", ["compact-1024", "compact-128", "replica-128"])
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


def frames_for(engine, count):
    is_replica = engine.classes[0] == "8PSK"
    source = REPLICA.within(-4, 18) if is_replica else Simulator(engine.frame_length, (5, 30))
    return source(count, torch.Generator().manual_seed(0)).frames


@every_model
@pytest.mark.parametrize("count", [0, 1, 9])
def test_the_engine_agrees_with_the_network_as_trained(signals, name, count):
    assert_agrees_with_its_network(Engine(name, "cpu"), signals, count)


@pytest.mark.parametrize(
    "config",
    [
        compact(256).model_copy(update={"attention_heads": 1, "depth": 2, "window": 4}),
        paper(64).model_copy(update={"attention_heads": 2, "depth": 1, "lstm_stride": 64}),
    ],
)
def test_so_does_a_network_of_another_shape(signals, config, tmp_path):
    torch.manual_seed(0)
    model = Model.untrained(Description(network=config, classes=("a", "b", "c")))
    for weights in model.modules.parameters():
        weights.data += 0.05 * torch.randn_like(weights)  # some biases begin at zero
    save_model(model, tmp_path / "model")
    for count in (1, 9):
        assert_agrees_with_its_network(Engine(tmp_path / "model", "cpu"), signals, count)


@torch.no_grad()
def assert_agrees_with_its_network(engine, signals, count):
    model, length = engine.model, engine.frame_length
    frames = (signals.psk(8, 9 * length) + signals.noise(9 * length, 0.3)).reshape(9, length)
    features = model.network.features(torch.tensor(frames))
    scores = sharpened_log_probabilities(model.network.classify(features.fused))
    expected = (scores / model.description.calibration.temperature).softmax(1)
    reading = engine.read(frames[:count])
    np.testing.assert_allclose(reading.probabilities, expected[:count], atol=1e-4)
    np.testing.assert_allclose(reading.embeddings, model.projector(features)[:count], atol=1e-4)
    np.testing.assert_allclose(engine.probabilities(frames[:count]), expected[:count], atol=1e-4)


@pytest.mark.parametrize("count", [1, 17])
def test_frames_may_lie_backwards_in_memory_and_are_left_as_they_were(signals, count):
    engine, frames = Engine("", "cpu"), signals.psk(4, count * 1024).reshape(count, 1024)
    before = frames.copy()
    expected = engine.probabilities(frames)[::-1]
    np.testing.assert_allclose(engine.probabilities(frames[::-1]), expected, atol=1e-5)
    np.testing.assert_array_equal(frames, before)


def test_frames_of_another_length_are_refused():
    with pytest.raises(ValueError, match=r"must be \[N, 128\]"):
        Engine("compact-128", "cpu").probabilities(np.ones((2, 256), np.complex64))


def test_the_runtime_keeps_no_telemetry(tmp_path):
    """Left on, it writes a device's id and a queue of events under the home folder."""
    environment = {
        key: value for key, value in os.environ.items() if key[:4] not in ("ORT_", "XDG_")
    }
    program = "from dycocl.recognition.engine import Engine; Engine('compact-128', 'cpu')"
    environment["HOME"] = str(tmp_path)
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)
    assert not list(tmp_path.iterdir())


@every_model
def test_half_precision_gives_the_same_labels(name):
    engine = Engine(name, "cpu")
    frames = frames_for(engine, 60)
    with torch.backends.mkldnn.flags(enabled=False, allow_tf32=None):  # it has no float16 LSTM
        halved, _ = half_precision_pass(Inference(engine.model), frames)
    np.testing.assert_allclose(halved, engine.probabilities(frames.numpy()), atol=0.02)


@every_model
def test_a_pass_never_reads_a_value_back_so_a_graph_can_record_it(name):
    engine = Engine(name, "cpu")
    inference = Inference(engine.model).to("meta")
    frames = torch.empty(3, engine.frame_length, dtype=torch.complex64, device="meta")
    assert inference(*inference.prepare(frames))[0].shape == (3, len(engine.classes))


@needs_gpu
@every_model
def test_a_gpu_gives_the_cpus_labels_in_any_batch(name):
    on_cpu, on_gpu = Engine(name, "cpu"), Engine(name, "cuda")
    frames = frames_for(on_cpu, 4000).numpy()
    expected = on_cpu.probabilities(frames).argmax(1)
    for count in (2 * on_gpu.batch_frames + 5, 700):
        labels = on_gpu.probabilities(np.resize(frames, (count, frames.shape[1]))).argmax(1)
        assert np.mean(labels == np.resize(expected, count)) >= 0.995
    frames[0] = np.nan
    assert not on_gpu.probabilities(frames[:1]).any()
    alone = on_gpu.read(frames[1:2])
    np.testing.assert_allclose(alone.embeddings, on_cpu.read(frames[1:2]).embeddings, atol=0.02)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs there to be no GPU")
def test_asking_for_a_missing_gpu_is_a_clear_error():
    with pytest.raises(ModelError, match="'cuda' is not available"):
        Engine(device="cuda")
