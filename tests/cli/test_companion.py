import os
import shutil
import sys
from pathlib import Path

import pytest

from dycocl.cli.companion import companion
from dycocl.errors import DycoclError


@pytest.fixture
def started(monkeypatch):
    """The command lines that would have replaced this process."""
    pytest.importorskip("gnuradio.gr")
    commands = []
    monkeypatch.setattr(os, "environ", {"DISPLAY": ":0", "GRC_BLOCKS_PATH": "/mine"})
    monkeypatch.setattr(os, "execv", lambda program, command: commands.append(command))
    monkeypatch.setattr(shutil, "which", lambda name, path: f"/bin/{name}")
    return commands


def test_it_opens_the_example_under_this_python_with_our_blocks_beside_the_users(started):
    companion()
    ((python, program, flowgraph),) = started
    assert (python, program) == (sys.executable, "/bin/gnuradio-companion")
    assert Path(flowgraph).is_file()
    mine, ours = os.environ["GRC_BLOCKS_PATH"].split(os.pathsep)
    assert mine == "/mine"
    assert Path(ours, "dycocl_classifier.block.yml").is_file()


def test_a_missing_desktop_is_named(started, monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    del os.environ["DISPLAY"]
    with pytest.raises(DycoclError, match="DISPLAY"):
        companion()


def test_compiling_needs_no_desktop(started):
    del os.environ["DISPLAY"]
    companion(Path("mine.grc"), compile_only=True)
    assert started == [[sys.executable, "/bin/grcc", "mine.grc"]]


def test_a_python_without_gnuradio_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "gnuradio.gr", None)
    with pytest.raises(DycoclError, match="needs GNU Radio"):
        companion()
