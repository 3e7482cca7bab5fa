"""The whole program, while something goes wrong around it. Only signals get a process."""

import errno
import io
import json
import os
import signal
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout

import pytest

from dycocl.cli import main

SCAN = "import sys, dycocl.cli; sys.argv[1:1] = ['scan']; dycocl.cli.main()"
# The system kills a writer whose file grows past its limit.
KILLED_WHILE_ANNOTATING = """
import resource, signal
from dycocl.captures import open_capture
from dycocl.captures.annotator import Annotator

annotator = Annotator(open_capture("band"))
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
annotator.save()
"""
OLD_REPORT = '<meta name="generator" content="gr-dycocl 0">'


def start(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", SCAN, *arguments], **pipes, **options)


@pytest.fixture
def run(monkeypatch, capsys):
    """Like `finish(start(...))`, in this process."""
    monkeypatch.setattr(signal, "signal", lambda *arguments: None)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["gr-dycocl", "scan", *arguments])
        with pytest.raises(SystemExit) as ending:
            main()
        output, complaints = capsys.readouterr()
        return ending.value.code, output, complaints.splitlines()

    return run


def finish(process):
    """Status, output and complaints. It returns only once every child has let go of the pipes."""
    output, complaints = process.communicate(timeout=120)
    return process.returncode, (output or b"").decode(), (complaints or b"").decode().splitlines()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def folder(signals, tmp_path, monkeypatch):
    """A recording with a user's annotation, and an earlier report."""
    signals.band().tofile(tmp_path / "band.sigmf-data")
    metadata = {
        "global": {"core:datatype": "cf32_le", "core:sample_rate": 1e6, "core:version": "1.2.0"},
        "captures": [{"core:sample_start": 0}],
        "annotations": [{"core:sample_start": 5, "core:label": "mine"}],
    }
    (tmp_path / "band.sigmf-meta").write_text(json.dumps(metadata))
    (tmp_path / "r.html").write_text(OLD_REPORT)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_full_disk_costs_neither_the_old_files_nor_the_results(folder, run, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space")

    before = contents(folder)
    monkeypatch.setattr(os, "fsync", fail)
    status, output, complaints = run("band", "--annotate", "--report=r.html")
    assert status == 1 and "QPSK" in output and contents(folder) == before
    assert complaints == [
        f"gr-dycocl: cannot write {name}: No space" for name in ("band.sigmf-meta", "r.html")
    ]


def test_a_kill_in_mid_write_leaves_the_old_file_whole(folder):
    before = contents(folder)
    writer = subprocess.run([sys.executable, "-c", KILLED_WHILE_ANNOTATING])
    assert writer.returncode == -signal.SIGXFSZ
    [partial] = folder.glob(".*.partial")
    partial.unlink()
    assert contents(folder) == before


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
def test_a_full_disk_under_standard_output_gets_one_line(folder, run):
    with open("/dev/full", "w") as full, redirect_stdout(full):  # noqa: PTH123
        status, _, complaints = run("band")
    assert (status, complaints) == (
        1,
        ["gr-dycocl: cannot write standard output: No space left on device"],
    )


@pytest.mark.parametrize(("options", "expected"), [(["--json"], 141), (["--annotate"], 0)])
def test_a_closed_pipe_is_quiet_and_files_are_still_written(folder, run, options, expected):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe, redirect_stdout(pipe):
        status, _, complaints = run("band", *options)
    assert (status, complaints) == (expected, [])
    assert ("QPSK" in (folder / "band.sigmf-meta").read_text()) == ("--annotate" in options)


def test_sigterm_prints_what_was_found_in_a_pipe_that_has_stalled(folder, signals):
    before = contents(folder)
    process = start("-", "--format=cf32", "--rate=1M", "--report=r.html", stdin=subprocess.PIPE)
    process.stdin.write(signals.band(2_000_000).tobytes())  # returns once nearly all is read
    process.terminate()
    process.wait(120)  # before `finish` closes the pipe
    status, output, complaints = finish(process)
    assert (status, complaints) == (130, ["gr-dycocl: interrupted"])
    assert "QPSK" in output and contents(folder) == before


def test_ctrl_c_ends_every_job(folder):
    process = start(*["band"] * 500, "--json", "--jobs=2", start_new_session=True)
    assert json.loads(process.stdout.readline())["modulation"] == "QPSK"
    os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    status, _, complaints = finish(process)
    assert (status, complaints) == (130, ["gr-dycocl: interrupted"])


def test_a_terminal_gets_a_bar_and_the_pipe_only_records(folder, run, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    with redirect_stderr(Terminal()) as terminal:
        status, output, _ = run("band", "--json")
    assert status == 0 and "Scanning" in terminal.getvalue() and "100%" in terminal.getvalue()
    assert [json.loads(line)["modulation"] for line in output.splitlines()] == ["QPSK", "BPSK"]
