"""The state of an unfinished run."""

import io
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from dycocl.errors import RecipeError
from dycocl.files import write_atomically
from dycocl.training.recipe import Recipe


@dataclass(frozen=True)
class Checkpoint:
    """One file, which only the recipe that wrote it may resume."""

    path: Path
    recipe: Recipe

    def save(self, **state: Any) -> None:
        content = io.BytesIO()
        torch.save({"recipe": self.recipe.model_dump_json(), **state}, content)
        write_atomically(self.path, content.getvalue())

    def load(self) -> dict[str, Any] | None:
        """What `save` was last given, or None before the first time."""
        if not self.path.exists():
            return None
        try:
            state = torch.load(self.path, map_location="cpu", weights_only=True)
        except (pickle.UnpicklingError, RuntimeError, EOFError) as error:
            raise RecipeError(f"{self.path}: damaged; delete it to start again") from error
        if state.pop("recipe") != self.recipe.model_dump_json():
            raise RecipeError(
                f"{self.path} belongs to a different recipe; delete it, or choose another output"
            )
        return state
