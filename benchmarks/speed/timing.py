"""Stopwatches. A measurement is a dict of figures, each named with its unit."""

import statistics
import time
from collections.abc import Callable, Iterable, Sequence

Measurement = dict[str, float]

TRIALS = 3


def seconds(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def throughput(sample_count: int, runs: Iterable[Callable[[], object]]) -> Measurement:
    return {"ms_per_s": sample_count / statistics.median(map(seconds, runs)) / 1e6}


def latency(delays_s: Sequence[float]) -> Measurement:
    percentiles = statistics.quantiles(delays_s, n=100, method="inclusive")
    return {"median_ms": 1e3 * percentiles[49], "p99_ms": 1e3 * percentiles[98]}
