"""The models that come with the package."""

from os import PathLike
from pathlib import Path

from dycocl.files import user_path

SHIPPED_FOLDER = Path(__file__).parents[1] / "weights"


def shipped_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SHIPPED_FOLDER.glob("*.safetensors"))}


def find_model(name_or_path: str | PathLike[str]) -> Path:
    """A user's file, or else the shipped model of that name, such as `replica-128`."""
    path = user_path(name_or_path)
    return path if path.is_file() else shipped_models().get(str(path), path)
