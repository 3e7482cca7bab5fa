"""Each measurement has a process of its own, which gives its start-up time and peak memory.

This one stays small, since a child's peak counts from its parent's size.
"""

import importlib
import multiprocessing
import os
import resource
import statistics
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from speed.timing import TRIALS, Measurement

COMMAND = Path(sys.executable).with_name("gr-dycocl")
MAXRSS_MB = 1e-6 if sys.platform == "darwin" else 1024e-6


def measure(function: str, *arguments: object) -> Measurement:
    """Call `module.function` of this package. Its "ready" is the time when its set-up was done."""
    start = time.time()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        result = process.submit(_call, function, arguments).result()
    if "ready" in result:
        result["start_s"] = result.pop("ready") - start
    return result


def command(*arguments: object, source: Path | None = None, trials: int = TRIALS) -> Measurement:
    """The median time of the whole command, with `source` as its standard input."""
    times, peak = [], 0
    for _ in range(trials):
        with Path(source or os.devnull).open("rb") as stream:
            start = time.perf_counter()
            line = [COMMAND, *map(str, arguments)]
            child = subprocess.Popen(line, stdin=stream, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
        times.append(time.perf_counter() - start)
        peak = max(peak, usage.ru_maxrss)
        if status:
            raise subprocess.CalledProcessError(status, line)
    return {"total_s": statistics.median(times), "peak_mb": peak * MAXRSS_MB}


def _call(function: str, arguments: tuple[object, ...]) -> Measurement:
    module, _, name = function.partition(".")
    result = getattr(importlib.import_module(f"speed.{module}"), name)(*arguments)
    return result | {"peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * MAXRSS_MB}
