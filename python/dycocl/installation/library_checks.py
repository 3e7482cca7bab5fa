"""Checks of what the library needs, with GNU Radio or without."""

import shutil
import subprocess
from importlib import import_module, metadata

from dycocl.installation.layout import data_folders
from dycocl.installation.verdict import Verdict, pip_install

MODULE_NAMES = {"pillow": "PIL.Image", "pyyaml": "yaml", "scikit-learn": "sklearn"}
CHECKED_APART = {"torch", "onnxruntime"}  # only `export` may import the latter: it ends telemetry
TORCH_CHOICES = "https://pytorch.org/get-started/locally/"


def packages() -> Verdict:
    from packaging.requirements import Requirement

    declared = map(Requirement, metadata.requires("gr-dycocl") or ())
    requirements = [requirement for requirement in declared if not requirement.marker]
    unmet = []
    for requirement in requirements:
        try:
            version = metadata.version(requirement.name)
        except metadata.PackageNotFoundError:
            version = ""
        if not version or not requirement.specifier.contains(version, prereleases=True):
            unmet.append(str(requirement))
    if unmet:
        return Verdict("fault", f"missing or of another version: {' '.join(unmet)}", _add(*unmet))

    for name in sorted({each.name for each in requirements} - CHECKED_APART, key="numpy".__ne__):
        try:
            import_module(MODULE_NAMES.get(name, name))
        except Exception as error:  # one built for another NumPy raises what it likes
            return Verdict("fault", f"{name} does not load: {error}", reinstall(name))
    return Verdict("ok", f"all {len(requirements)} are there; NumPy {metadata.version('numpy')}")


def files() -> Verdict:
    folders = data_folders()
    return Verdict("ok", f"examples in {folders.examples}, recipes in {folders.recipes}")


def pytorch() -> Verdict:
    import torch

    torch.ones(1).numpy()  # fails where PyTorch was built for another NumPy
    return Verdict("ok", torch.__version__)


def weights() -> Verdict:
    from dycocl.model.file import load_model
    from dycocl.model.shipped import SHIPPED_FRAME_LENGTHS, shipped_model, shipped_models

    for path in (*map(shipped_model, SHIPPED_FRAME_LENGTHS), *shipped_models().values()):
        load_model(path)
    return Verdict("ok", ", ".join(shipped_models()))


def onnx_runtime() -> Verdict:
    _classify("cpu")
    return Verdict("ok", f"{metadata.version('onnxruntime')} runs a model on the CPU")


def cuda() -> Verdict:
    import torch

    if torch.cuda.is_available():
        _classify("cuda")
        return Verdict("ok", f"{torch.cuda.get_device_name()} runs a model")
    if not _has_nvidia_gpu():
        return Verdict("ok", "no NVIDIA GPU, and none is needed")
    build = f"for CUDA {torch.version.cuda}" if torch.version.cuda else "without CUDA"
    return Verdict(
        "note",
        f"there is an NVIDIA GPU, but this PyTorch, built {build}, cannot use it",
        f"install the build that suits the driver, from {TORCH_CHOICES}",
    )


def reinstall(name: str) -> str:
    # Without its dependencies, since a newer NumPy would break GNU Radio.
    return pip_install("--force-reinstall", "--no-deps", name)


def _add(*requirements: str) -> str:
    """The command that installs these, and leaves NumPy as GNU Radio knows it."""
    try:
        kept = [f"numpy=={metadata.version('numpy').partition('.')[0]}.*"]
    except metadata.PackageNotFoundError:
        kept = []
    return pip_install(*requirements, *kept)


def _classify(device: str) -> None:
    import numpy as np

    from dycocl.recognition.engine import Engine

    engine = Engine(device=device)
    engine.probabilities(np.ones((1, engine.frame_length), np.complex64))


def _has_nvidia_gpu() -> bool:
    program = shutil.which("nvidia-smi")
    return bool(program and subprocess.run([program, "-L"], capture_output=True).returncode == 0)
