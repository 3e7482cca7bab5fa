"""The SigMF metadata beside a raw file, which annotating leaves there."""

import os
from pathlib import Path

from dycocl.captures.sigmf_pair import META, read_layout
from dycocl.errors import CaptureError


def sidecar_path(raw_path: str | os.PathLike[str]) -> Path:
    """It takes the file's whole name, so that `a.cu8` and `a.cs16` each have their own."""
    return Path(f"{raw_path}{META}")


def best_description(path: str | os.PathLike[str]) -> str | os.PathLike[str]:
    """What to open for `path`: its sidecar, if it has one that can be read and that names it."""
    try:
        is_described = read_layout(sidecar_path(path)).data_path == Path(path)
    except (CaptureError, OSError):
        return path
    return sidecar_path(path) if is_described else path
