"""How well the band monitor finds and names the signals in random scenes. Prints JSON."""

import argparse
import json
from collections import Counter
from pathlib import Path
from typing import Any

from gnuradio.dycocl.scenes import MODULATIONS, match, random_scene
from matplotlib.figure import Figure
from rich.console import Console
from rich.progress import track

from dycocl.recognition.band_monitor import BandMonitor
from dycocl.tuning import Tuning

HEADLINE_SNR_DB = (10, 30)
CURVE_SNRS_DB = range(-5, 31, 5)
CURVES = {"recall": "Recall", "precision": "Precision", "rightly_named": "Rightly named"}
MISSED = "missed"


def score(seeds: range, snr_db: tuple[float, float], model: str) -> dict[str, Any]:
    """`confusions` says what became of each true class; `false_boxes`, what matched nothing."""
    confusions: dict[str, Counter[str]] = {name: Counter() for name in MODULATIONS}
    false_boxes: Counter[str] = Counter()
    for seed in track(seeds, f"SNR {snr_db} dB", console=Console(stderr=True), transient=True):
        scene = random_scene(seed, snr_db)
        monitor = BandMonitor(Tuning(scene.sample_rate_hz), model=model)
        found = monitor.process(scene.samples) + monitor.flush()
        pairs = dict(match(scene.signals, found))
        for signal in scene.signals:
            confusions[signal.modulation][
                pairs[signal].modulation if signal in pairs else MISSED
            ] += 1
        false_boxes.update(record.modulation for record in found if record not in pairs.values())

    signals = sum(row.total() for row in confusions.values())
    matched = signals - sum(row[MISSED] for row in confusions.values())
    return {
        "scenes": len(seeds),
        "snr_db": snr_db,
        "signals": signals,
        "recall": share(matched, signals),
        "precision": share(matched, matched + false_boxes.total()),
        "rightly_named": share(sum(row[name] for name, row in confusions.items()), matched),
        "confusions": {name: dict(row.most_common()) for name, row in confusions.items()},
        "false_boxes": dict(false_boxes.most_common()),
    }


def share(part: int, whole: int) -> float | None:
    return round(part / whole, 4) if whole else None


def draw(curves: dict[str, list[float | None]], scenes: int, path: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for (key, label), marker in zip(CURVES.items(), "osD", strict=True):
        axes.plot(CURVE_SNRS_DB, curves[key], marker=marker, markersize=4, label=label)
    axes.set(xlabel="In-band SNR (dB)", ylim=(0, 1.02), title=f"{scenes} random scenes a point")
    axes.yaxis.set_major_formatter("{x:.0%}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(path, dpi=120)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=100, help="how many (default: 100)")
    parser.add_argument("--model", default="", help="a model file instead of the shipped one")
    parser.add_argument(
        "--curves", type=Path, help="also score a fifth as many at each SNR, and draw them here"
    )
    options = parser.parse_args()

    result = score(range(options.scenes), HEADLINE_SNR_DB, options.model)
    if options.curves:
        seeds = range(max(options.scenes // 5, 1))
        points = [score(seeds, (snr_db, snr_db), options.model) for snr_db in CURVE_SNRS_DB]
        curves = {key: [point[key] for point in points] for key in CURVES}
        result["curves"] = {"scenes": len(seeds), "snr_db": list(CURVE_SNRS_DB), **curves}
        draw(curves, len(seeds), options.curves)
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
