"""The models that come with the package."""

from os import PathLike
from pathlib import Path

from dycocl.errors import ModelError
from dycocl.files import user_path

SHIPPED_FOLDER = Path(__file__).parents[1] / "weights"
SHIPPED_FRAME_LENGTHS = (128, 1024)  # of the compact models, which are the defaults


def shipped_model(frame_length: int) -> Path:
    if frame_length not in SHIPPED_FRAME_LENGTHS:
        lengths = " and ".join(map(str, SHIPPED_FRAME_LENGTHS))
        raise ModelError(f"the shipped models take frames of {lengths}, not {frame_length}")
    return SHIPPED_FOLDER / f"compact-{frame_length}.safetensors"


def shipped_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SHIPPED_FOLDER.glob("*.safetensors"))}


def find_model(name_or_path: str | PathLike[str]) -> Path:
    """A user's file, or else the shipped model of that name, such as `replica-128`."""
    path = user_path(name_or_path)
    return path if path.is_file() else shipped_models().get(str(path), path)
