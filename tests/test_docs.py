"""The manual's links, commands and code, against the product."""

import ast
import json
import re
import shlex
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import numpy as np
import pytest
import typer
from sigmf import SigMFFile
from typer.testing import CliRunner

from dycocl.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# The code on the others needs a data set, a radio or a training run.
RUNNABLE = ("README", "captures", "commands", "detection", "library", "reports", "teaching")
QUICK_COMMANDS = ("scan", "teach", "info")
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


def fenced(page, language):
    return [code for name, code in FENCE.findall(page.read_text()) if name == language]


def prose(page):
    return FENCE.sub("", page.read_text())


def shell_lines(page):
    return "".join(fenced(page, "sh")).replace("\\\n", "").splitlines()


def calls(lines):
    """The arguments of each call of gr-dycocl, up to any pipe or redirection."""
    for line in lines:
        for rest in re.findall(r"(?:^|[|&] |\./|bin/)gr-dycocl (?=(.*))", line):
            words = shlex.split(rest, comments=True)
            if arguments := list(takewhile(lambda word: word[0] not in "|&<>", words)):
                yield arguments


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each(PAGES)
def test_relative_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


@each(PAGES)
def test_commands_and_their_options_exist(page):
    program = typer.main.get_command(app)
    for name, *arguments in calls(shell_lines(page) + re.findall(r"`([^`]+)`", prose(page))):
        if name == "bench":
            assert set(arguments[:1]) <= {path.stem for path in ROOT.glob("benchmarks/*")}
        elif name.isalpha() and name != "test":  # not --help, nor an ellipsis
            command = program.commands[name]
            command.make_parser(typer.Context(command)).parse_args(arguments)


@each(PAGES)
def test_code_parses_and_what_it_imports_from_the_library_exists(page):
    for code in fenced(page, "python"):
        for node in ast.parse(code).body:
            if isinstance(node, ast.ImportFrom) and node.module.startswith("dycocl"):
                exec(ast.unparse(node), {})


@pytest.fixture
def recordings(tmp_path, monkeypatch, signals):
    """A working folder with one small band, under each name that the manual uses."""
    monkeypatch.chdir(tmp_path)
    samples = signals.band(150_000)
    parts = samples.view(np.float32)
    (tmp_path / "recordings").mkdir()
    for name in ("g001_433.92M_250k", "tonight_433.92M_1024k", "recordings/a_433.92M_250k"):
        (1000 * parts + 128).round().astype(np.uint8).tofile(f"{name}.cu8")
    (2**15 * parts).astype("<i2").tofile("dump.bin")
    samples.tofile("band.cf32")
    for name in ("band", "gate", "m", "pass"):
        samples.tofile(f"{name}.sigmf-data")
        recording = {"core:datatype": "cf32_le", "core:sample_rate": 1e6}
        SigMFFile(data_file=f"{name}.sigmf-data", global_info=recording).tofile(name)
    return samples


@each([page for page in PAGES if page.stem in RUNNABLE])
def test_quick_commands_and_code_run(page, recordings):
    for arguments in calls(line for line in shell_lines(page) if "|" not in line):
        if arguments[0] in QUICK_COMMANDS:
            result = CliRunner().invoke(app, arguments, catch_exceptions=False)
            assert result.exit_code == 0, (arguments, result.output)
            assert "--json" not in arguments or json.loads(result.stdout.splitlines()[0])
    names = {"pieces": [recordings]}
    for code in fenced(page, "python"):
        if "flowgraph." not in code:  # those are fragments
            exec(code, names)


def test_the_numpy_example_runs_without_gnu_radio():
    program = "import runpy, sys; sys.modules['gnuradio'] = None; runpy.run_path(sys.argv[1])"
    printed = subprocess.check_output(
        [sys.executable, "-c", program, ROOT / "examples/numpy_alone.py"], text=True
    )
    assert printed.splitlines() == ["-60 kHz  2FSK  doorbell", "+40 kHz  2FSK  2FSK"]
