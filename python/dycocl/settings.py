"""Validated values, as read from a recipe or a model file."""

from pydantic import BaseModel, ConfigDict, ValidationError


class Settings(BaseModel):
    """Fixed, finite, and with no unknown key."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def explain(error: ValidationError) -> str:
    """One line that names each key at fault."""
    faults = []
    for fault in error.errors():
        key = ".".join(map(str, fault["loc"]))
        if fault["type"] == "extra_forbidden":
            faults.append(f"unknown key {key}")
        else:
            message = fault["msg"].removeprefix("Value error, ")
            faults.append(f"{key}: {message}" if key else message)
    return "; ".join(faults)
