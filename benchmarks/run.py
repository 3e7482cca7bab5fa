"""`./gr-dycocl bench [NAME] [OPTIONS]`: run one benchmark. Each prints JSON."""

import argparse
import runpy
import sys

BENCHMARKS = ("speed", "size", "live", "soak", "scenes", "noise", "unknown", "calibration")

parser = argparse.ArgumentParser(prog="gr-dycocl bench", description=__doc__)
parser.add_argument("name", nargs="?", default="speed", choices=BENCHMARKS)
parser.add_argument("options", nargs=argparse.REMAINDER, help="NAME --help lists them")
arguments = parser.parse_args()
sys.argv[1:] = arguments.options
runpy.run_module(arguments.name, run_name="__main__", alter_sys=True)
