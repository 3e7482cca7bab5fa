"""Users' paths, and safe writing."""

import os
from pathlib import Path


def user_path(path: str | os.PathLike[str]) -> Path:
    """With a leading ~ expanded, as no shell does in a dialog, a recipe or after NAME=."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 - pathlib's raises for an unknown user


def write_atomically(path: Path, content: bytes) -> None:
    """A kill or a full disk leaves the old file whole."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
