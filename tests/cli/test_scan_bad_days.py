"""The real program, in a process of its own, while something goes wrong around it."""

import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

SCAN = "import sys, dycocl.cli; sys.argv[1:1] = ['scan']; dycocl.cli.main()"
# The system refuses to let a file grow, as on a full disk; by default it also kills the writer.
LIMIT = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (1000, 1000));"
NO_CORE_FILE = "r.setrlimit(r.RLIMIT_CORE, (0, 0));"
FULL_DISK = f"import sys; sys.dont_write_bytecode = True; {LIMIT}"
KILL_IN_MID_WRITE = f"{FULL_DISK}{NO_CORE_FILE} import signal as s; s.signal(s.SIGXFSZ, s.SIG_DFL);"
OLD_REPORT = '<meta name="generator" content="gr-dycocl 0">'


def start(*arguments, prelude="", **streams):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.Popen([sys.executable, "-c", prelude + SCAN, *arguments], **pipes)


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


def test_a_full_disk_costs_neither_the_old_files_nor_the_results(folder):
    before = contents(folder)
    status, output, complaints = finish(
        start("band", "--annotate", "--report=r.html", prelude=FULL_DISK)
    )
    assert status == 1 and "QPSK" in output and contents(folder) == before
    assert complaints == [
        f"gr-dycocl: cannot write {name}: File too large" for name in ("band.sigmf-meta", "r.html")
    ]


def test_a_kill_in_mid_write_leaves_the_old_file_whole(folder):
    before = contents(folder)
    status, _, _ = finish(start("band", "--annotate", prelude=KILL_IN_MID_WRITE))
    assert status == -signal.SIGXFSZ
    [partial] = folder.glob(".*.partial")
    partial.unlink()
    assert contents(folder) == before


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
def test_a_full_disk_under_standard_output_gets_one_line(folder):
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        status, _, complaints = finish(start("band", stdout=full))
    assert (status, complaints) == (
        1,
        ["gr-dycocl: cannot write standard output: No space left on device"],
    )


@pytest.mark.parametrize(("options", "expected"), [(["--json"], 141), (["--annotate"], 0)])
def test_a_closed_pipe_is_quiet_and_files_are_still_written(folder, options, expected):
    reading, writing = os.pipe()
    os.close(reading)
    status, _, complaints = finish(start("band", *options, stdout=writing))
    os.close(writing)
    assert (status, complaints) == (expected, [])
    assert ("QPSK" in (folder / "band.sigmf-meta").read_text()) == ("--annotate" in options)


def test_sigterm_prints_what_was_found_on_standard_input(folder, signals):
    before = contents(folder)
    process = start("-", "--format=cf32", "--rate=1M", "--report=r.html", stdin=subprocess.PIPE)
    process.stdin.write(signals.band(2_000_000).tobytes())  # returns once nearly all is read
    process.terminate()
    with suppress(BrokenPipeError):  # the writer goes on, as a radio would
        for _ in range(1000):
            os.write(process.stdin.fileno(), bytes(1 << 16))
    status, output, complaints = finish(process)
    assert (status, complaints) == (130, ["gr-dycocl: interrupted"])
    assert "QPSK" in output and contents(folder) == before


def test_ctrl_c_ends_every_job(folder):
    process = start(*["band"] * 500, "--json", "--jobs=2", start_new_session=True)
    assert json.loads(process.stdout.readline())["modulation"] == "QPSK"
    os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    status, _, complaints = finish(process)
    assert (status, complaints) == (130, ["gr-dycocl: interrupted"])


def test_a_terminal_gets_a_bar_and_the_pipe_only_records(folder, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = pty.openpty()
    process, shown = start("band", "--json", stderr=terminal), b""
    os.close(terminal)
    with suppress(OSError):  # Linux's way to say that the other end has closed
        while more := os.read(screen, 4096):
            shown += more
    os.close(screen)
    status, output, _ = finish(process)
    assert status == 0 and b"Scanning" in shown and b"100%" in shown
    assert [json.loads(line)["modulation"] for line in output.splitlines()] == ["QPSK", "BPSK"]
