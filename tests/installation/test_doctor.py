import os
import subprocess
import sys

import pytest

from dycocl.installation import gnuradio_checks, library_checks
from dycocl.installation.doctor import CHECKS, Check, verdicts
from dycocl.installation.layout import MARK
from dycocl.model import shipped

BUILT_FOR_NUMPY_1 = """
import sys
print("A module that was compiled using NumPy 1.x cannot be run in NumPy 2", file=sys.stderr)
raise ImportError("numpy.core.multiarray failed to import")
"""


def run(folder, *arguments, **modules):
    """The command, with each of `modules` (`__` for a dot) replaced by that source."""
    for name, source in modules.items():
        path = folder.joinpath(*name.split("__"), "__init__.py")
        path.parent.mkdir(parents=True)
        path.write_text(source)
    search_path = os.pathsep.join(filter(None, (str(folder), os.getenv("PYTHONPATH"))))
    return subprocess.run(
        [sys.executable, "-m", "dycocl", *arguments],
        env={**os.environ, "PYTHONPATH": search_path, "HOME": str(folder)},
        cwd=folder,
        capture_output=True,
        text=True,
    )


def line_after(output, start):
    lines = [" ".join(line.split()) for line in output.splitlines()]
    (position,) = [index for index, line in enumerate(lines) if line.startswith(start)]
    return lines[position + 1]


def test_a_sound_installation_without_gnuradio_has_no_fault(tmp_path):
    result = run(tmp_path, "doctor", gnuradio="")
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    assert "runs a model on the CPU" in result.stdout
    assert line_after(result.stdout, "note GNU Radio").startswith("cure: ")


def test_each_broken_library_is_named_with_its_cure(tmp_path):
    result = run(
        tmp_path,
        "doctor",
        numpy="raise ImportError('no BLAS')",
        torch="import os; os._exit(132)",
        gnuradio="",
        gnuradio__gr=BUILT_FOR_NUMPY_1,
    )
    assert (result.returncode, result.stderr) == (1, "")
    assert line_after(result.stdout, "fault Packages numpy does not load").endswith(" numpy")
    assert "pytorch.org" in line_after(result.stdout, "fault PyTorch it crashes Python")
    assert "'numpy<2'" in line_after(result.stdout, "fault GNU Radio it was built for NumPy 1")
    assert "Weights" not in result.stdout


def test_a_command_that_lacks_a_library_points_to_doctor(tmp_path):
    result = run(tmp_path, "info", safetensors="import nothing_of_that_name")
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert "nothing_of_that_name" in line
    assert "gr-dycocl doctor" in line


def test_a_check_that_raises_is_a_fault_and_stops_those_that_need_it():
    checks = {"first": Check(sys.getsizeof, "mend it"), "second": Check(None, "", ("first",))}
    ((name, verdict),) = verdicts(checks)
    assert (name, verdict.status, verdict.cure) == ("first", "fault", "mend it")


def test_a_check_needs_only_earlier_ones():
    names = list(CHECKS)
    for position, check in enumerate(CHECKS.values()):
        assert set(check.needs) <= set(names[:position])


def test_missing_and_outdated_packages_are_named(monkeypatch):
    listed = ["numpy>=1", "scipy>=99", "no-such-package", "nor-this; extra == 'dev'"]
    monkeypatch.setattr(library_checks.metadata, "requires", lambda name: listed)
    status, text, cure = library_checks.packages()
    assert status == "fault"
    assert text.endswith(": scipy>=99 no-such-package")
    assert "pip install 'scipy>=99' no-such-package 'numpy==" in cure


def test_missing_weights_are_named(tmp_path, monkeypatch):
    monkeypatch.setattr(shipped, "SHIPPED_FOLDER", tmp_path)
    with pytest.raises(Exception, match=r"compact-128\.safetensors: no such model file"):
        library_checks.weights()


def test_a_gpu_that_pytorch_cannot_use_is_a_note(tmp_path, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert library_checks.cuda().status == "ok"
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    assert library_checks.cuda().status == "note"


def test_an_old_copy_of_the_blocks_that_hides_ours_is_a_fault(tmp_path, monkeypatch):
    config = pytest.importorskip("gnuradio.grc.core.Config")
    ours = gnuradio_checks.data_folders().blocks
    (tmp_path / MARK).write_text("id: dycocl_classifier\n")

    def verdict(*folders):
        monkeypatch.setattr(config.Config, "block_paths", folders)
        return gnuradio_checks.companion()

    assert "does not show" in verdict().text
    assert verdict(tmp_path, ours).status != "fault"
    assert verdict(ours, tmp_path).status == "fault"


def test_a_working_gnuradio_has_no_fault():
    pytest.importorskip("gnuradio.gr")
    names = ("GNU Radio", "Blocks", "Qt", "GTK", "SoapySDR")
    found = dict(verdicts({name: CHECKS[name]._replace(needs=()) for name in names}))
    assert found["GNU Radio"].status == "ok"
    assert "fault" not in {verdict.status for verdict in found.values()}, found
