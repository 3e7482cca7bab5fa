"""Whether confidence is the chance of being right, on signals from GNU Radio's modulators."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from gnuradio.dycocl.scenes import MODULATIONS, match, random_scene, transmit
from matplotlib.figure import Figure

from dycocl.classes import CARRIER, NOISE, UNKNOWN
from dycocl.recognition.band_monitor import BandMonitor
from dycocl.recognition.frame_classifier import FrameClassifier
from dycocl.tuning import Tuning

SNR_DB = (0, 30)
FRAMES_PER_SIGNAL = 8
BIN_EDGES = np.linspace(0.5, 1, 6)  # no name is given below one half
Claim = tuple[float, bool]  # its confidence, and whether it was right


def emission_claims(scenes: int) -> Iterator[Claim]:
    for seed in range(200, 200 + scenes):
        scene = random_scene(seed, SNR_DB)
        monitor = BandMonitor(Tuning(scene.sample_rate_hz))
        for signal, record in match(
            scene.signals, monitor.process(scene.samples) + monitor.flush()
        ):
            if record.modulation != UNKNOWN:
                yield record.confidence, record.modulation == signal.modulation


def frame_claims(frame_length: int, signals: int) -> Iterator[Claim]:
    """Frames called noise or carrier are left out: in a pause, that is the right answer."""
    rng, classifier = np.random.default_rng(0), FrameClassifier(frame_length)
    for modulation in rng.choice([name for name in MODULATIONS if name != CARRIER], signals):
        sent = transmit(modulation, 1 << 14, rng, bandwidth_hz=rng.uniform(0.12e6, 0.45e6))
        noise_power = 10 ** (-rng.uniform(*SNR_DB) / 10) * 1e6 / sent.bandwidth_hz
        noise = rng.standard_normal(2 << 14).view(complex) * np.sqrt(noise_power / 2)
        mixer = np.exp(2j * np.pi * (rng.uniform(-0.02, 0.02) * np.arange(1 << 14) + rng.random()))
        frames = (sent.samples * mixer + noise).reshape(-1, frame_length)
        for answer in classifier.process(rng.choice(frames, FRAMES_PER_SIGNAL, False).ravel()):
            if answer.modulation not in (UNKNOWN, NOISE, CARRIER):
                yield answer.confidence, answer.modulation == modulation


def reliability(claims: list[Claim]) -> list[tuple[float, float, int]]:
    """Mean confidence, share right and count, for each bin of confidence that is not empty."""
    confidence, right = np.array(claims).T
    bins = np.digitize(confidence, BIN_EDGES[1:-1])
    return [
        (confidence[bins == n].mean(), right[bins == n].mean(), int((bins == n).sum()))
        for n in np.unique(bins)
    ]


def draw(curves: dict[str, list[tuple[float, float, int]]], path: Path) -> None:
    figure = Figure(figsize=(5, 4.4), layout="constrained")
    axes = figure.subplots()
    axes.plot((0.5, 1), (0.5, 1), color="0.6", linestyle="--", linewidth=1)
    for (name, bins), marker in zip(curves.items(), "osD", strict=True):
        confidence, right, _ = zip(*bins, strict=True)
        axes.plot(confidence, right, marker=marker, markersize=4, label=name)
    axes.set(xlabel="Confidence", ylabel="Share right")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=60, help="how many (default: 60)")
    parser.add_argument("--diagram", type=Path, help="draw the reliability diagram here")
    options = parser.parse_args()
    curves = {"emissions": reliability(list(emission_claims(options.scenes)))}
    for length in (1024, 128):
        curves[f"frames of {length}"] = reliability(list(frame_claims(length, 8 * options.scenes)))
    if options.diagram:
        draw(curves, options.diagram)
    result = {}
    for name, bins in curves.items():
        claims = sum(count for *_, count in bins)
        error = sum(abs(confidence - right) * count for confidence, right, count in bins) / claims
        result[name] = {"claims": claims, "calibration_error": round(error, 4)}
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
