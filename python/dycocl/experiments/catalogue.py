"""Where the studies are. This loads nothing heavy, so that listing them is quick."""

from enum import Enum
from pathlib import Path

from dycocl.errors import RecipeError
from dycocl.files import user_path

STUDY_FOLDER = Path(__file__).parent / "studies"


class Preset(str, Enum):
    quick = "quick"  # for two cores
    full = "full"  # the paper's scale


def shipped_studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(STUDY_FOLDER.glob("*.yaml"))}


def find_study(name_or_path: str) -> Path:
    path = shipped_studies().get(name_or_path, user_path(name_or_path))
    if not path.is_file():
        names = ", ".join(shipped_studies())
        raise RecipeError(f"{name_or_path} is neither a file nor one of the studies: {names}")
    return path
