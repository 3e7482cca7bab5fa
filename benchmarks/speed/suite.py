"""Every feature through each of its interfaces, beside a baseline from the same run."""

import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from speed.plan import BANDS, MODELS, PAPER_1024, RATE_HZ
from speed.processes import command, measure
from speed.timing import Measurement

GROUPS = ("frames", "bands", "others")
SAMPLE_BYTES = 8


class Row(NamedTuple):
    subject: str
    interface: str
    figures: Measurement


@dataclass(frozen=True)
class Suite:
    folder: Path  # holds the inputs
    device: str

    @cached_property
    def has_gnuradio(self) -> bool:
        trial = [sys.executable, "-c", "from gnuradio import gr"]
        return subprocess.run(trial, capture_output=True).returncode == 0

    def frames(self) -> Iterator[Row]:
        channel = self.folder / "channel.cf32"
        paths = [str(self.folder / name) if name == PAPER_1024 else name for name in MODELS]
        limits = measure("library.arithmetic_limits", paths, self.device)
        for name, model in zip(MODELS, paths, strict=True):
            arguments = channel, model, self.device
            baseline = measure("library.eager_frames", *arguments)
            yield Row(name, "baseline: eager, singly", baseline)
            library = measure("library.engine_frames", *arguments)
            library["of_limit"] = library["ms_per_s"] / limits[model]
            yield Row(name, "library", _beside(baseline, library))
            if self.has_gnuradio:
                block = measure("flowgraphs.classifier", *arguments, library["ms_per_s"])
                block["of_limit"] = block["ms_per_s"] / limits[model]
                yield Row(name, "classifier", _beside(baseline, block))

    def bands(self) -> Iterator[Row]:
        for name in BANDS:
            band, baseline = self.folder / f"{name}.cf32", None
            if self.has_gnuradio:  # anew for each, since a shared machine's speed drifts
                baseline = measure("flowgraphs.bare_fft", band)
                yield Row(f"{name} band", "baseline: bare FFT", baseline)
            measurements = {"library": measure("library.monitor_band", band, self.device)}
            if self.has_gnuradio:
                measurements["monitor"] = measure("flowgraphs.monitor", band, self.device)
            measurements["scan"] = self._scan(name)
            for interface, figures in measurements.items():
                yield Row(f"{name} band", interface, _beside(baseline, figures))

    def others(self) -> Iterator[Row]:
        band, short = self.folder / "bursty.cf32", self.folder / "bursty-short.cf32"
        options = f"--rate={RATE_HZ}", f"--device={self.device}"
        yield Row("help", "--help", command("--help"))
        piped = command("watch", "-", "--json", "--format=cf32", *options, source=band, trials=1)
        yield Row("bursty band", "watch -", piped)
        page = self.folder / "report.html"
        yield Row(
            "bursty band",
            "scan --report",
            command("scan", band, "--report", page, *options, trials=1),
        )
        lesson, model = f"mine={short}", self.folder / "taught.safetensors"
        yield Row("one second", "teach", command("teach", lesson, "-o", model, *options, trials=1))
        shots = "--data=replica", "--frames-per-cell=10", "--shots=1", f"--device={self.device}"
        yield Row("2,200 frames", "evaluate", command("evaluate", *shots, trials=1))
        yield Row("paper-128", "pre-training", measure("library.pretraining", self.device))
        if self.has_gnuradio:
            channel = self.folder / "channel.cf32"
            yield Row("frames of 1024", "priors", measure("flowgraphs.priors", channel))
            yield Row("raw file", "capture_source", measure("flowgraphs.capture_source", band))

    def _scan(self, name: str) -> Measurement:
        """Start-up is a whole scan of one second; the rate is that of each further sample."""
        paths = [self.folder / f"{name}{kind}.cf32" for kind in ("-short", "")]
        options = "--json", f"--rate={RATE_HZ}", f"--device={self.device}"
        short, long = (command("scan", path, *options) for path in paths)
        further = (paths[1].stat().st_size - paths[0].stat().st_size) / SAMPLE_BYTES
        rate = further / (long["total_s"] - short["total_s"]) / 1e6
        return long | {"ms_per_s": rate, "start_s": short["total_s"]}


def _beside(baseline: Measurement | None, figures: Measurement) -> Measurement:
    return figures | (
        {"x_baseline": figures["ms_per_s"] / baseline["ms_per_s"]} if baseline else {}
    )
