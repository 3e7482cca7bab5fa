"""Users' paths, and safe writing."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dycocl.errors import DycoclError


def user_path(path: str | os.PathLike[str]) -> Path:
    """With a leading ~ expanded, as no shell does in a dialog, a recipe or after NAME=."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 - pathlib's raises for an unknown user


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns the system's errors into a line that names `path`."""
    try:
        yield
    except OSError as error:
        raise DycoclError(f"cannot write {path}: {error.strerror}") from error


def check_writable(path: Path) -> None:
    """Raise the OSError that `write_atomically` would, as far as that can be told beforehand."""
    target = _target(path)
    if target.exists() and not target.is_file():
        raise OSError(errno.EINVAL, "Not a regular file", str(path))
    if not target.parent.is_dir():
        raise OSError(errno.ENOENT, "No such folder", str(path))
    if not all(os.access(each, os.W_OK) for each in (target.parent, target) if each.exists()):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES), str(path))


def write_atomically(path: Path, content: bytes) -> None:
    """A kill or a full disk leaves the old file whole. Its permissions and links to it are kept."""
    check_writable(path)
    target = _target(path)
    partial = target.with_name(f".dycocl-{uuid.uuid4().hex}.partial")
    try:
        with partial.open("xb") as file:
            if target.exists():
                _copy_access(target, partial)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path))  # pathlib's raises RuntimeError for a loop of links


def _copy_access(old: Path, new: Path) -> None:
    status = old.stat()
    if os.name == "posix":
        for owners in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):  # only root may give a file away
                os.chown(new, *owners)
    with suppress(PermissionError):  # a FAT memory card has no permissions to set
        shutil.copymode(old, new)
