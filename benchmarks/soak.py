"""Whether `watch` lasts, through retunes and a server that keeps dropping out. Needs Linux.

Prints JSON, with a reading a minute on standard error. A hang or a crash gives exit status 1.
"""

import argparse
import itertools
import json
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

from live import RATE_HZ, START_LIMIT_S, WATCH, Bursts, shed_samples

from rtl_tcp_server import RtlTcpServer

STEPPING = ("--range=430M:435M", "--dwell=10")  # three steps
ROUND_S = 60  # each has one outage, in its middle
# The short stall is ridden out, the next makes the samples too late, and the last times out.
OUTAGES = (("close", 5), ("stall", 2), ("close", 0), ("stall", 4), ("stall", 8))  # and seconds
HANG_S = 30  # without a record, or from SIGTERM to the exit
PARTS = 6  # of the run, each with its own figures


class Reading(NamedTuple):
    resident_mib: int
    threads: int
    descriptors: int


def measure(seconds: float) -> dict[str, object]:
    """Serve five bursts a second at 2.4 MS/s, for `seconds` from the first record."""
    with FaultyServer() as server, TemporaryFile("w+") as log:
        command = [*WATCH, server.url, f"--rate={RATE_HZ}", *STEPPING]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as watch:
            try:
                listener = Listener(watch.stdout)
                readings = _soak(watch, listener, server, seconds)
                watch.terminate()
                watch.wait(HANG_S)
                listener.thread.join()
            finally:
                watch.kill()
                log.seek(0)
                notices = log.read()
                print(notices, end="", file=sys.stderr)
    if watch.returncode or listener.open_ids:
        sys.exit(f"watch gave status {watch.returncode}, and left {len(listener.open_ids)} open")
    size = -(-len(readings) // PARTS)
    parts = [readings[start : start + size] for start in range(0, len(readings), size)]
    return {
        "seconds": seconds,
        "outages": server.outages,
        "reconnections": notices.count("the radio is back"),
        "emissions": listener.emissions,
        "retunes_heard": listener.retunes,
        "shed_samples": shed_samples(notices),
        "longest_silence_s": round(listener.longest_silence_s, 1),
        "median_resident_mib": [statistics.median(r.resident_mib for r in part) for part in parts],
        "most_resident_mib": [max(r.resident_mib for r in part) for part in parts],
        "most_threads": [max(r.threads for r in part) for part in parts],
        "most_descriptors": [max(r.descriptors for r in part) for part in parts],
    }


class FaultyServer(ExitStack):
    """The stand-in rtl_tcp server, which can drop out and come back at the same address."""

    def __init__(self) -> None:
        super().__init__()
        self.outages = 0
        self._air = Bursts()
        self._server = self.enter_context(RtlTcpServer(self._air))
        self.url = self._server.url

    def drop_out(self, kind: str, seconds: float) -> None:
        self.outages += 1
        if kind == "stall":
            self._server.link_up.clear()
            time.sleep(seconds)
            self._server.link_up.set()
        else:
            self.close()
            time.sleep(seconds)
            self._server = self.enter_context(RtlTcpServer(self._air, self._server.port))


class Listener:
    """Counts the records in `lines`, on a thread of its own."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.emissions = self.retunes = 0
        self.open_ids: set[int] = set()
        self.heard_s = self.longest_silence_s = 0.0
        self.has_heard = threading.Event()
        self.thread = threading.Thread(target=self._listen, args=(lines,), daemon=True)
        self.thread.start()

    def _listen(self, lines: Iterable[str]) -> None:
        centre_khz = None
        for record in map(json.loads, lines):
            before_s, self.heard_s = self.heard_s, time.monotonic()
            before_khz, centre_khz = (
                centre_khz,
                round((record["freq_hz"] - record["offset_hz"]) / 1e3),
            )
            if self.has_heard.is_set():
                self.longest_silence_s = max(self.longest_silence_s, self.heard_s - before_s)
                self.retunes += centre_khz != before_khz
            self.has_heard.set()
            self.open_ids.add(record["id"])
            if record["state"] == "end":
                self.open_ids.remove(record["id"])
                self.emissions += 1


def _soak(
    watch: subprocess.Popen[str], listener: Listener, server: FaultyServer, seconds: float
) -> list[Reading]:
    """A reading a second, but for the outages."""
    if not listener.has_heard.wait(START_LIMIT_S):
        sys.exit("watch reported nothing")
    readings, outages, start_s = [], itertools.cycle(OUTAGES), time.monotonic()
    while (elapsed_s := time.monotonic() - start_s) < seconds:
        if watch.poll() is not None or time.monotonic() - listener.heard_s > HANG_S:
            sys.exit(f"watch has ended or hangs, after {elapsed_s:.0f} s")
        readings.append(_reading(watch.pid))
        if elapsed_s > (server.outages + 0.5) * ROUND_S:
            print(f"{elapsed_s:.0f} s: {listener.emissions} heard; {readings[-1]}", file=sys.stderr)
            server.drop_out(*next(outages))
        time.sleep(1)
    return readings


def _reading(pid: int) -> Reading:
    process = Path("/proc", str(pid))
    status = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
    resident_kib = int(status["VmRSS"].split()[0])
    return Reading(resident_kib // 1024, int(status["Threads"]), len([*(process / "fd").iterdir()]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="gr-dycocl bench soak", description=__doc__)
    parser.add_argument("--seconds", type=float, default=3600, help="how long (default: an hour)")
    print(json.dumps(measure(parser.parse_args().seconds), indent=2))
