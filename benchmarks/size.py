"""Whether `scan` keeps its memory and its pace on a recording ten times as long."""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

from speed.plan import BANDS, RATE_HZ
from speed.processes import command, measure

PIECE_S = 4.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gigabytes", type=float, default=10, help="of the longer (default: 10)")
    parser.add_argument("--band", choices=BANDS, default="sparse")
    options, results = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measure("inputs.write_inputs", folder, PIECE_S, 0)
        recording = folder / "recording.cf32"
        for size in (round(options.gigabytes * 1e8), round(options.gigabytes * 1e9)):
            with recording.open("ab") as file:
                while file.tell() < size:
                    with (folder / f"{options.band}.cf32").open("rb") as piece:
                        shutil.copyfileobj(piece, file)
                file.truncate(size - size % 8)
            figures = command("scan", "--json", f"--rate={RATE_HZ}", recording, trials=1)
            results.append({"gigabytes": size / 1e9} | {k: round(v, 1) for k, v in figures.items()})
    print(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
