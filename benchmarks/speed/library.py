"""The library, and the baselines that need no GNU Radio."""

import statistics
import time
from functools import partial
from pathlib import Path

import numpy as np
import torch

from dycocl.model.device import prepare_device
from dycocl.model.file import load_model
from dycocl.model.shipped import find_model
from dycocl.recognition.band_monitor import BandMonitor
from dycocl.recognition.engine import Engine
from dycocl.recognition.runtime.cores import core_count
from dycocl.tuning import Tuning
from speed.plan import RATE_HZ
from speed.timing import TRIALS, Measurement, latency, seconds, throughput

SINGLE_FRAMES = 300
TRIAL_S = 1.0
RADIO_PIECE = 1 << 16
MATRIX_SIDE = {"cpu": 256, "cuda": 8192}
PAPER_PRETRAINING_FRAMES = 50 * 132_000  # 50 epochs of 60% of RML2016.10a


def frames_of(path: Path, length: int) -> np.ndarray:
    return np.fromfile(path, np.complex64).reshape(-1, length)


def eager_frames(channel: Path, model: str, device: str) -> Measurement:
    """The same network as trained, one frame at a time, from the host to the host."""
    target, loaded = prepare_device(device), load_model(find_model(model))
    network = loaded.network.to(target)
    frames = torch.from_numpy(frames_of(channel, network.config.frame_length))
    ready = time.time()

    @torch.inference_mode()
    def label(frame: torch.Tensor) -> None:
        network(frame.to(target)).cpu()

    delays = [seconds(partial(label, frame)) for frame in frames[:SINGLE_FRAMES].split(1)]
    rate = frames.shape[1] / statistics.median(delays) / 1e6
    return {"ms_per_s": rate, **latency(delays), "ready": ready}


def engine_frames(channel: Path, model: str, device: str) -> Measurement:
    """Throughput in large batches, and the latency of one frame alone."""
    engine = Engine(model, device)
    frames = frames_of(channel, engine.frame_length)
    engine.probabilities(frames[:1])
    ready = time.time()
    singles = frames[:SINGLE_FRAMES, None]
    delays = [seconds(partial(engine.probabilities, frame)) for frame in singles]
    batch = np.resize(frames, (2 * engine.batch_frames, engine.frame_length))
    batch_s = min(seconds(partial(engine.probabilities, batch)) for _ in range(2))
    frames = np.resize(frames, (len(batch) * max(1, int(TRIAL_S / batch_s)), engine.frame_length))
    result = throughput(frames.size, [partial(engine.probabilities, frames)] * TRIALS)
    frames_per_s = 1e6 * result["ms_per_s"] / engine.frame_length
    return result | latency(delays) | {"frames_per_s": frames_per_s, "ready": ready}


def arithmetic_limits(models: list[str], device: str) -> Measurement:
    """Each model's MS/s if its multiplications ran as fast as a plain matrix product's."""
    from dycocl.experiments.efficiency import multiply_accumulates

    target = prepare_device(device)
    side = MATRIX_SIDE[target.type]
    matrix = torch.ones(
        side, side, device=target, dtype=torch.half if target.type == "cuda" else None
    )
    cores = core_count() if target.type == "cpu" else 1
    torch.set_num_threads(1)
    per_s = (
        cores * side**3 / min(seconds(lambda: (matrix @ matrix)[0, 0].item()) for _ in range(50))
    )
    limits = {}
    for model in models:
        network = load_model(find_model(model)).network
        frame = torch.ones(1, network.config.frame_length, dtype=torch.complex64)
        limits[model] = per_s / multiply_accumulates(network, frame) * frame.numel() / 1e6
    return limits


def monitor_band(band: Path, device: str) -> Measurement:
    """Throughput on the whole recording, and the time for each piece that a radio would bring."""
    monitor = BandMonitor(Tuning(RATE_HZ), device=device)
    ready = time.time()
    samples = np.fromfile(band, np.complex64)
    pieces = np.split(samples, range(RADIO_PIECE, len(samples), RADIO_PIECE))
    delays = [seconds(partial(monitor.process, piece)) for piece in pieces]
    monitor.flush()
    counts = []
    runs = [lambda: counts.append(len(monitor.process(samples) + monitor.flush()))] * TRIALS
    result = throughput(len(samples), runs) | latency(delays)
    return result | {"records_per_s": counts[0] * RATE_HZ / len(samples), "ready": ready}


def pretraining(device: str) -> Measurement:
    """The paper's model and batch. The minutes for its 50 epochs are projected from a few steps."""
    from dycocl.model.config import paper
    from dycocl.model.network import Network
    from dycocl.simulation.generated import REPLICA
    from dycocl.training.data import Batches
    from dycocl.training.loop import fit
    from dycocl.training.pretraining import DynamicConsistency
    from dycocl.training.recipe import Pretraining

    target = prepare_device(device)
    stage = Pretraining(steps=200 if target.type == "cuda" else 4, batch_size=512)
    objective = DynamicConsistency(Network(paper(128), len(REPLICA.classes)).backbone, stage)
    ends: list[float] = []
    batches = Batches(REPLICA, stage.batch_size, 0, target)
    fit(objective, stage, batches, None, lambda **_: None, lambda _: ends.append(time.time()))
    frames_per_s = stage.batch_size / np.median(np.diff(ends))
    return {
        "ms_per_s": frames_per_s * 128 / 1e6,
        "frames_per_s": frames_per_s,
        "fifty_epochs_min": PAPER_PRETRAINING_FRAMES / frames_per_s / 60,
        "ready": ends[0],
    }


def device_name(device: str) -> dict[str, str]:
    target = prepare_device(device)
    if target.type == "cuda":
        return {"name": torch.cuda.get_device_name(target)}
    return {"name": f"CPU ({torch.backends.cpu.get_cpu_capability()})"}
