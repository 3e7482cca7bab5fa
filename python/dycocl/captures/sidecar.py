"""The SigMF metadata beside a raw or WAV file, which annotating leaves there."""

import os
from contextlib import suppress
from pathlib import Path

from dycocl.captures.sigmf_pair import META, read_layout
from dycocl.errors import CaptureError


def sidecar_path(raw_path: str | os.PathLike[str]) -> Path:
    """It takes the file's whole name, so that `a.cu8` and `a.cs16` each have their own."""
    return Path(f"{raw_path}{META}")


def best_description(path: str | os.PathLike[str]) -> str | os.PathLike[str]:
    """What to open for `path`: its sidecar, if it has one that can be read and that names it.

    One that is older than the file may describe an earlier recording under the same name.
    """
    sidecar = sidecar_path(path)
    with suppress(CaptureError, OSError):
        is_current = sidecar.stat().st_mtime >= Path(path).stat().st_mtime
        if is_current and read_layout(sidecar).data_path == Path(path):
            return sidecar
    return path
