"""Whether `watch` keeps up with a radio, and how soon it reports a burst. Prints JSON."""

import json
import math
import re
import signal
import statistics
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np

from rtl_tcp_server import TRANSFER_SAMPLES, RtlTcpServer, to_cu8

WATCH = (Path(sys.executable).with_name("gr-dycocl"), "watch", "--json")
RATE_HZ = 2_400_000
CENTRE_HZ = 433_920_000
OFFSETS_HZ = range(-750_000, 750_001, 150_000)  # taken in turn, so a centre tells bursts apart
SLOT_SAMPLES = RATE_HZ // 5  # each ends with one burst
BURST_SAMPLES = RATE_HZ // 50
SAMPLES_PER_SYMBOL = 100
DEVIATION_HZ = 12_000
NOISE_RMS = 0.05  # of I and of Q
AMPLITUDE = 0.1  # about 20 dB above the noise within the burst's band
START_LIMIT_S = 60
LAST_REPORT_S = 1.0  # the time left for the last burst's record


def measure(seconds: float = 20) -> dict[str, float]:
    """Listen to five FSK bursts a second, for `seconds` from the first record.

    A delay runs from the moment that the radio took a burst's last sample, so it includes the
    wait for the USB transfer to fill, to the moment that the "end" record is read from the pipe.
    """
    with RtlTcpServer(Bursts()) as server:
        heard, log = _watch(server.url, seconds + LAST_REPORT_S)
    first_s = min(heard_s for heard_s, _ in heard)
    cycle_s = len(OFFSETS_HZ) * SLOT_SAMPLES / RATE_HZ
    delays_s, sent = [], 0
    for slot in range(len(server.transfer_ends_s) * TRANSFER_SAMPLES // SLOT_SAMPLES - 1):
        transfer, into = divmod((slot + 1) * SLOT_SAMPLES, TRANSFER_SAMPLES)
        end_s = server.transfer_ends_s[transfer] - (TRANSFER_SAMPLES - into) / RATE_HZ
        if first_s < end_s <= first_s + seconds:
            sent += 1
            delays_s += [
                heard_s - end_s
                for heard_s, offset_hz in heard
                if abs(offset_hz - OFFSETS_HZ[slot % len(OFFSETS_HZ)]) < 2 * DEVIATION_HZ
                and 0 < heard_s - end_s < cycle_s
            ][-1:]
    return {
        "shed_samples": shed_samples(log),
        "bursts": sent,
        "bursts_reported": len(delays_s),
        "median_delay_ms": 1e3 * statistics.median(delays_s or [math.nan]),
        "worst_delay_ms": 1e3 * max(delays_s, default=math.nan),
    }


def shed_samples(log: str) -> int:
    """The last total that `watch` gave on standard error."""
    totals = re.findall(r"([\d,]+) samples shed", log)
    return int(totals[-1].replace(",", "")) if totals else 0


class Bursts:
    """One cycle of the air, made beforehand so that serving it costs next to nothing."""

    def __init__(self) -> None:
        rng = np.random.default_rng(0)
        slots = rng.normal(0, NOISE_RMS, (len(OFFSETS_HZ), 2 * SLOT_SAMPLES)).view(np.complex128)
        for slot, offset_hz in zip(slots, OFFSETS_HZ, strict=True):
            symbols = rng.choice([-1, 1], BURST_SAMPLES // SAMPLES_PER_SYMBOL)
            frequency_hz = offset_hz + DEVIATION_HZ * symbols.repeat(SAMPLES_PER_SYMBOL)
            slot[-BURST_SAMPLES:] += AMPLITUDE * np.exp(
                2j * np.pi * frequency_hz.cumsum() / RATE_HZ
            )
        self._samples = slots.size
        self._twice = to_cu8(slots.ravel()) * 2

    def __call__(self, centre_hz: int, start: int, count: int) -> bytes:
        start %= self._samples
        return self._twice[2 * start : 2 * (start + count)]


def _watch(url: str, seconds: float) -> tuple[list[tuple[float, float]], str]:
    """The arrival time and offset of each "end" record, and what went to standard error."""
    command = [*WATCH, url, f"--rate={RATE_HZ}", f"--freq={CENTRE_HZ}"]
    heard: list[tuple[float, float]] = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as watch:
        assert watch.stdout and watch.stderr
        stop = threading.Timer(START_LIMIT_S, watch.send_signal, [signal.SIGTERM])
        stop.start()
        for record in map(json.loads, watch.stdout):
            if record["state"] == "end":
                heard.append((time.monotonic(), record["offset_hz"]))
                if len(heard) == 1:
                    stop.cancel()
                    stop = threading.Timer(seconds, watch.send_signal, [signal.SIGTERM])
                    stop.start()
        stop.cancel()
        log = watch.stderr.read().decode()
    if watch.returncode or not heard:
        raise RuntimeError(f"watch failed or reported nothing: {log}")
    return heard, log


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
