"""The state of an unfinished run."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from dycocl.errors import RecipeError
from dycocl.files import write_atomically
from dycocl.training import ranks


@dataclass(frozen=True)
class Checkpoint:
    """One file, which only the recipe and the data that wrote it may resume."""

    path: Path
    identity: str  # of the recipe and the data

    def save(self, **state: Any) -> None:
        content = io.BytesIO()
        torch.save({"identity": self.identity, **state}, content)
        write_atomically(self.path, content.getvalue())

    def load(self) -> dict[str, Any] | None:
        """What `save` was last given, or None before the first time."""
        return ranks.from_first(self._read)

    def _read(self) -> dict[str, Any] | None:
        if not self.path.exists():
            return None
        try:
            state = torch.load(self.path, map_location="cpu", weights_only=True)
        except Exception as error:  # damage shows as almost any kind
            raise RecipeError(f"{self.path}: damaged; delete it to start again") from error
        if state.pop("identity") != self.identity:
            raise RecipeError(
                f"{self.path} is from a different recipe or other captures; delete it"
            )
        return state
