"""The SigMF metadata beside a raw or WAV file, which annotating leaves there."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from dycocl.captures import names, sigmf_pair, wav
from dycocl.captures.layout import Facts, Layout
from dycocl.captures.signatures import WAV
from dycocl.captures.source import Source
from dycocl.errors import CaptureError


def sidecar_path(raw_path: Path) -> Path:
    """It takes the file's whole name, so that `a.cu8` and `a.cs16` each have their own."""
    return Path(f"{raw_path}{sigmf_pair.META}")


def read_layout(raw_path: Path) -> Layout | None:
    """What the file's sidecar says, if it has one that can be read and that names it.

    One that is older than the file may describe an earlier recording under the same name.
    """
    sidecar = sidecar_path(raw_path)
    with suppress(CaptureError, OSError):
        if sidecar.stat().st_mtime >= raw_path.stat().st_mtime:
            layout = sigmf_pair.read_layout(sidecar)
            if layout.data_path == raw_path:
                return replace(layout, named=_named(layout.source))
    return None


def _named(source: Source) -> Facts:
    """The name still gives what a user's own metadata leaves out."""
    return wav.named(source) if WAV.match(source.head()) else names.by_any_rule(source.name)
