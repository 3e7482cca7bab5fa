"""Throughput of the library, the blocks and `scan`, beside baselines from the same run."""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gnuradio import blocks, dycocl, fft, gr
from gnuradio.dycocl.scenes import random_scene, transmit
from numpy.typing import NDArray

from dycocl.model.file import SHIPPED_FRAME_LENGTHS, load_model, shipped_model
from dycocl.recognition.band_monitor import BandMonitor
from dycocl.recognition.frame_classifier import FrameClassifier
from dycocl.tuning import Tuning

Samples = NDArray[np.complex64]

LAUNCHER = Path(__file__).parents[1] / "gr-dycocl"
RADIO_RATE_HZ = 2.4e6
TRIALS = 3
ITEM = gr.sizeof_gr_complex


def median_s(prepare: Callable[[], Callable[[], object]]) -> float:
    """The time of the function that `prepare` returns."""
    times = []
    for _ in range(TRIALS):
        run = prepare()
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def flowgraph(samples: Samples, count: int, *chain: gr.basic_block) -> gr.top_block:
    graph = gr.top_block()
    graph.connect(blocks.vector_source_c(samples, True), blocks.head(ITEM, count), *chain)
    return graph


def rates(count: int, baseline_s: float, **seconds: float) -> dict[str, Any]:
    return {
        name: {"ms_per_s": round(count / each / 1e6, 2), "x_baseline": round(baseline_s / each, 3)}
        for name, each in {"baseline": baseline_s, **seconds}.items()
    }


def classifier(frame_length: int, count: int, paced_s: float) -> dict[str, Any]:
    """The baseline is the same network, as trained, one frame at a time."""
    samples = transmit("QPSK", 1 << 18, np.random.default_rng(0)).samples
    network = load_model(shipped_model(frame_length)).network
    frames = torch.from_numpy(samples).view(-1, 1, frame_length)[:200]
    with torch.inference_mode():
        frame_s = median_s(lambda: lambda: [network(frame) for frame in frames]) / len(frames)
    library, stream = FrameClassifier(frame_length), np.resize(samples, count)

    def block() -> Callable[[], None]:
        return flowgraph(
            samples, count, dycocl.classifier(frame_length), blocks.null_sink(ITEM)
        ).run

    return rates(
        count,
        frame_s * count / frame_length,
        library=median_s(lambda: lambda: library.process(stream)),
        block=median_s(block),
    ) | {"paced": paced(frame_length, samples, paced_s)}


def paced(frame_length: int, samples: Samples, seconds: float) -> dict[str, float]:
    """At a radio's rate, and free to shed: every frame should still be tagged, in real time."""
    count = round(seconds * RADIO_RATE_HZ)
    block, tags = dycocl.classifier(frame_length, overload="drop"), blocks.tag_debug(ITEM, "")
    tags.set_display(False)
    tags.set_key_filter("modulation")
    tags.set_save_all(True)
    graph = flowgraph(samples, count, blocks.throttle(ITEM, RADIO_RATE_HZ), block, tags)
    start = time.perf_counter()
    graph.run()
    return {
        "stream_s": seconds,
        "wall_s": round(time.perf_counter() - start, 2),
        "frames": count // frame_length,
        "tagged": len(tags.current_tags()),
    }


def band(signal_count: int, count: int) -> dict[str, Any]:
    """The baseline is GNU Radio's bare FFT and magnitude, the floor under any band monitor."""
    scenes = [random_scene(seed, signal_count=signal_count) for seed in range(500, 508)]
    samples = np.concatenate([scene.samples for scene in scenes])
    area = sum(each.bandwidth_hz * each.sample_count for scene in scenes for each in scene.signals)
    stream, monitor = np.resize(samples, count), BandMonitor(Tuning(RADIO_RATE_HZ))

    def bare_fft() -> Callable[[], None]:
        transform = fft.fft_vcc(1024, True, fft.window.hann(1024))
        chain = blocks.stream_to_vector(ITEM, 1024), transform, blocks.complex_to_mag_squared(1024)
        return flowgraph(samples, count, *chain, blocks.null_sink(4 * 1024)).run

    def command(part: Samples) -> float:
        with tempfile.NamedTemporaryFile(suffix=".cf32") as file:
            part.tofile(file.name)
            line = [LAUNCHER, "scan", "--json", f"--rate={RADIO_RATE_HZ}", file.name]
            return median_s(lambda: lambda: subprocess.check_output(line))

    return rates(
        count,
        median_s(bare_fft),
        library=median_s(lambda: lambda: monitor.process(stream) + monitor.flush()),
        block=median_s(lambda: flowgraph(samples, count, dycocl.monitor(RADIO_RATE_HZ)).run),
        scan=command(stream),
    ) | {
        "occupied": round(area / len(samples) / scenes[0].sample_rate_hz, 3),
        "scan_of_one_second_s": round(command(samples[: int(RADIO_RATE_HZ)]), 2),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=float, default=24e6, help="in a trial (default: 24e6)")
    count = int(parser.parse_args().samples)
    result = {
        "torch": torch.__version__,
        "gnuradio": gr.version(),
        "threads": torch.get_num_threads(),
    }
    for length in SHIPPED_FRAME_LENGTHS:
        result[f"classifier_{length}"] = classifier(length, count, count / RADIO_RATE_HZ)
    for name, signal_count in (("sparse_band", 2), ("crowded_band", 14)):
        result[name] = band(signal_count, count)
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
