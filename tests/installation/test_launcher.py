"""The launcher's decisions, with stand-ins for Python, pip, sudo and apt that note their calls."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

LAUNCHER = Path(__file__).parents[2] / "gr-dycocl"
STAND_INS = {
    "python3": """case "$*" in
        *"import gnuradio.gr") [ -f "$HOME/has-gnuradio" ] ;;
        *"import torch") [ -f "$HOME/has-torch" ] ;;
        *"import numpy"*) echo numpy~=1.24.2 ;;
        "-m venv"*) mkdir -p "$HOME/.venv/bin" && cp "$0" "$HOME/.venv/bin/python" &&
            cp "$HOME/bin/gr-dycocl" "$HOME/.venv/bin" ;;
        esac""",
    "apt-get": '[ ! -f "$HOME/offline" ] && case $1 in install) touch "$HOME/has-gnuradio"; esac',
    "sudo": 'env "$@"',
    "nvidia-smi": "false",
    "gr-dycocl": "",
}


@pytest.fixture
def launch(tmp_path):
    (tmp_path / "bin").mkdir()
    for name, body in STAND_INS.items():
        script = tmp_path / "bin" / name
        script.write_text(f'#!/bin/sh\necho "{name} $*" >>"$HOME/calls"\n{body}\n')
        script.chmod(0o755)
    (tmp_path / "pyproject.toml").touch()

    def launch(*arguments, user_id=1000, **variables):
        """The calls that this start made."""
        text = LAUNCHER.read_text().replace("EUID", str(user_id))
        (tmp_path / "launcher").write_text(text.replace("/usr/bin/python3", "python3"))
        (tmp_path / "calls").write_text("")
        path = f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"
        command = [shutil.which("bash"), tmp_path / "launcher", *arguments]
        result = subprocess.run(
            command, env={"HOME": tmp_path, "PATH": path, **variables}, capture_output=True
        )
        assert not result.stdout
        return (tmp_path / "calls").read_text()

    return launch


@pytest.mark.parametrize(
    "command", ["test", "bench", "train x", "reproduce x", "scan x", "watch -", "watch rtl_tcp://x"]
)
def test_a_server_without_gnuradio_is_left_as_it_is(launch, command):
    calls = launch(*command.split())
    assert "--editable" in calls
    assert "sudo" not in calls
    assert "apt-get" not in calls
    assert "pip" not in launch(*command.split())


@pytest.mark.parametrize("command", ["demo", "companion", "watch rtlsdr"])
def test_a_later_job_that_needs_gnuradio_installs_it_and_keeps_its_numpy(launch, command):
    launch("scan", "x")
    calls = launch(*command.split())
    assert "sudo DEBIAN_FRONTEND=noninteractive apt-get install" in calls
    assert "[dev] numpy~=1.24.2" in calls
    assert calls.endswith(f"gr-dycocl {command}\n")
    assert "pip" not in launch(*command.split())


def test_a_gnuradio_that_comes_by_other_means_is_noticed(launch, tmp_path):
    launch("scan", "x")
    (tmp_path / "has-gnuradio").touch()
    assert "numpy~=1.24.2" in launch("scan", "x")


def test_root_gets_gnuradio_at_the_first_start(launch):
    assert "apt-get install" in launch("test", user_id=0)


def test_a_failure_of_apt_stops_only_a_job_that_needs_gnuradio(launch, tmp_path):
    (tmp_path / "offline").touch()
    assert launch("scan", "x", user_id=0).endswith("gr-dycocl scan x\n")
    assert "gr-dycocl demo" not in launch("demo", user_id=0)
    assert launch("scan", "x", user_id=0).count("apt-get") == 0


def test_a_named_python_is_taken_as_it_is_with_its_own_torch(launch, tmp_path):
    (tmp_path / "has-torch").touch()
    calls = launch("demo", user_id=0, DYCOCL_PYTHON="python3")
    assert "apt-get" not in calls
    assert "torch==" not in calls
