"""The blocks, each in a flowgraph, and GNU Radio's own floor under a band monitor."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from gnuradio import blocks, dycocl, fft, gr

from speed.plan import RATE_HZ
from speed.timing import TRIALS, Measurement, latency, throughput

ITEM = gr.sizeof_gr_complex
BINS = 1024
TRIAL_S = 2.0
PACED_S = 3.0

Chain = Callable[[], tuple[gr.basic_block, ...]]


def bare_fft(band: Path) -> Measurement:
    def chain() -> tuple[gr.basic_block, ...]:
        return (
            blocks.stream_to_vector(ITEM, BINS),
            fft.fft_vcc(BINS, True, fft.window.hann(BINS)),
            blocks.complex_to_mag_squared(BINS),
            blocks.null_sink(gr.sizeof_float * BINS),
        )

    return _timed(band, 100_000_000, chain)


def classifier(channel: Path, model: str, device: str, library_ms_per_s: float) -> Measurement:
    """Every frame is tagged. The latency is that of a stream paced at a radio's rate, or less."""
    length = int(model.rpartition("-")[2])

    def chain() -> tuple[gr.basic_block, ...]:
        return dycocl.classifier(length, model, device), blocks.null_sink(ITEM)

    result = _timed(channel, int(TRIAL_S * library_ms_per_s * 1e6), chain)
    rate_hz = min(RATE_HZ, result["ms_per_s"] * 1e6 / 2)
    before, after, block = _Arrivals(), _Arrivals(), chain()[0]
    throttle = blocks.throttle(ITEM, rate_hz)
    graph = _flowgraph(channel, int(PACED_S * rate_hz), throttle, block, after)
    graph.connect(throttle, before)
    graph.run()
    entered = np.array(before.times)[np.searchsorted(before.counts, after.firsts(), "right")]
    return result | latency(list(after.times - entered))


def monitor(band: Path, device: str) -> Measurement:
    return _timed(band, _length(band), lambda: (dycocl.monitor(RATE_HZ, device=device),))


def priors(channel: Path) -> Measurement:
    return _timed(channel, 50_000_000, lambda: (dycocl.priors(BINS),))


def capture_source(band: Path) -> Measurement:
    def flowgraph() -> gr.top_block:
        graph = gr.top_block()
        graph.connect(dycocl.capture_source(band, sample_rate=RATE_HZ), blocks.null_sink(ITEM))
        return graph

    return _throughput(_length(band), flowgraph)


class _Arrivals(gr.sync_block):
    """Notes when samples come, and how many have come by then."""

    def __init__(self) -> None:
        super().__init__("arrivals", [np.complex64], None)
        self.times: list[float] = []
        self.counts: list[int] = []

    def work(self, input_items: list[np.ndarray], output_items: list[np.ndarray]) -> int:
        self.times.append(time.perf_counter())
        self.counts.append(self.nitems_read(0) + len(input_items[0]))
        return len(input_items[0])

    def firsts(self) -> list[int]:
        return [0, *self.counts[:-1]]


def _length(path: Path) -> int:
    return path.stat().st_size // ITEM


def _flowgraph(path: Path, count: int, *chain: gr.basic_block) -> gr.top_block:
    graph = gr.top_block()
    graph.connect(blocks.file_source(ITEM, str(path), True), blocks.head(ITEM, count), *chain)
    for port in range(chain[-1].output_signature().min_streams()):
        size = chain[-1].output_signature().sizeof_stream_item(port)
        graph.connect((chain[-1], port), blocks.null_sink(size))
    return graph


def _timed(path: Path, count: int, chain: Chain) -> Measurement:
    return _throughput(count, lambda: _flowgraph(path, count, *chain()))


def _throughput(count: int, build: Callable[[], gr.top_block]) -> Measurement:
    build()
    ready = time.time()
    return throughput(count, (build().run for _ in range(TRIALS))) | {"ready": ready}
