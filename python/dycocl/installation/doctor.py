"""Running every check, and printing its verdict."""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import get_context
from textwrap import shorten
from typing import NamedTuple

from dycocl.installation import gnuradio_checks as radio
from dycocl.installation import library_checks as library
from dycocl.installation.verdict import Verdict

LONGEST_TEXT = 400  # characters


class Check(NamedTuple):
    run: Callable[[], Verdict]
    cure: str  # should it raise or crash
    needs: tuple[str, ...] = ()  # checks that must be ok, or its failure would only repeat theirs


AGAIN = "install gr-dycocl again"
RADIO_AGAIN = "install GNU Radio again"
CHECKS = {
    "Packages": Check(library.packages, AGAIN),
    "Files": Check(library.files, AGAIN),
    "PyTorch": Check(library.pytorch, f"install it as {library.TORCH_CHOICES} says"),
    "Weights": Check(library.weights, AGAIN, ("Packages", "PyTorch")),
    "ONNX Runtime": Check(library.onnx_runtime, library.reinstall("onnxruntime"), ("Weights",)),
    "CUDA": Check(library.cuda, f"give --device cpu, or see {library.TORCH_CHOICES}", ("Weights",)),
    "GNU Radio": Check(radio.gnu_radio, RADIO_AGAIN),
    "Blocks": Check(radio.blocks, AGAIN, ("GNU Radio", "Weights")),
    "Qt": Check(radio.qt, "install the PyQt5 and Qwt that suit GNU Radio's Qt 5", ("Blocks",)),
    "GTK": Check(radio.gtk, RADIO_AGAIN, ("GNU Radio",)),
    "Companion": Check(radio.companion, RADIO_AGAIN, ("GNU Radio", "Files")),
    "SoapySDR": Check(radio.soapy_drivers, RADIO_AGAIN, ("GNU Radio",)),
}


def examine() -> int:
    """Print each verdict as it comes, and return the exit status: 1 if there is a fault."""
    width = max(map(len, CHECKS))
    print(f"{'':5}  {'Python':{width}}  {sys.version.split()[0]} at {sys.executable}")
    is_faulty = False
    for name, (status, text, cure) in verdicts(CHECKS):
        is_faulty |= status == "fault"
        print(f"{status:5}  {name:{width}}  {shorten(text, LONGEST_TEXT)}", flush=True)
        if cure:
            print(f"{'':5}  {'':{width}}  cure: {cure}", flush=True)
    return int(is_faulty)


def verdicts(checks: dict[str, Check]) -> Iterator[tuple[str, Verdict]]:
    """Checks run in another process, since a broken library may crash whatever loads it."""
    passed: set[str] = set()
    worker = _new_worker()
    for name, check in checks.items():
        if not passed.issuperset(check.needs):
            continue
        try:
            verdict = worker.submit(_judge, check).result()
        except BrokenProcessPool:
            verdict = Verdict("fault", "it crashes Python", check.cure)
        if verdict.status == "ok":
            passed.add(name)
        elif verdict.status == "fault":  # a half-loaded library would mislead the next check
            worker.shutdown()
            worker = _new_worker()
        yield name, verdict
    worker.shutdown()


def _new_worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, get_context("spawn"), initializer=_silence)


def _silence() -> None:
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _judge(check: Check) -> Verdict:
    try:
        return check.run()
    except Exception as error:
        return Verdict("fault", str(error) or repr(error), check.cure)
