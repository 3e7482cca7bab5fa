"""Time every feature through each interface. A table goes to standard error, and JSON to output."""

import argparse
import json
import os
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from speed.processes import measure
from speed.suite import GROUPS, Row, Suite

COLUMNS = {
    "ms_per_s": "MS/s",
    "x_baseline": "over baseline",
    "of_limit": "of limit",
    "median_ms": "median ms",
    "p99_ms": "99% ms",
    "start_s": "start s",
    "total_s": "total s",
    "peak_mb": "peak MB",
}


def rounded(value: float) -> float:
    return float(f"{value:.3g}")


def table(rows: list[Row]) -> Table:
    result = Table("", "", *COLUMNS.values(), box=box.MARKDOWN)
    for subject, interface, figures in rows:
        cells = [f"{rounded(figures[key]):g}" if key in figures else "" for key in COLUMNS]
        result.add_row(subject, interface, *cells)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(prog="gr-dycocl bench speed", description=__doc__)
    parser.add_argument("--only", choices=GROUPS, help="one group of measurements")
    parser.add_argument("--device", default="auto", help="auto (CUDA when present), cpu or cuda")
    parser.add_argument("--seconds", type=float, default=15, help="of each band (default: 15)")
    parser.add_argument("--seed", type=int, default=0, help="of the inputs")
    options = parser.parse_args()
    if options.seconds < 2:
        parser.error("--seconds must be at least 2")
    console, rows = Console(stderr=True, width=160), []
    with tempfile.TemporaryDirectory() as folder:
        device = measure("library.device_name", options.device)["name"]
        measure("inputs.write_inputs", Path(folder), options.seconds, options.seed)
        suite = Suite(Path(folder), options.device)
        for group in [options.only] if options.only else GROUPS:
            for row in getattr(suite, group)():
                figures = ", ".join(
                    f"{key} {rounded(value):g}" for key, value in row.figures.items()
                )
                print(f"{row.subject}, {row.interface}: {figures}", file=sys.stderr)
                rows.append(row)
    console.print(table(rows))
    result = {
        "device": device,
        "cores": os.cpu_count(),
        "versions": {name: version(name) for name in ("torch", "onnxruntime", "numpy")},
        "measurements": [
            {"subject": subject, "interface": interface}
            | {key: rounded(value) for key, value in figures.items()}
            for subject, interface, figures in rows
        ],
    }
    print(json.dumps(result, indent=1))


if __name__ == "__main__":
    main()
