"""`gr-dycocl info`: what a model knows and how it was made."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dycocl.units import format_hz

if TYPE_CHECKING:
    from dycocl.model.taught import Signature


def info(
    model: Annotated[
        Path | None, typer.Argument(metavar="[MODEL]", help="By default, the shipped models.")
    ] = None,
) -> None:
    """Show what a model knows and how it was made, as YAML."""
    import yaml

    from dycocl.model.file import load_model
    from dycocl.model.shipped import find_model, shipped_models

    summaries = []
    for path in [find_model(model)] if model else shipped_models().values():
        loaded = load_model(path)
        description = loaded.description
        summaries.append(
            {
                "file": str(path),
                "frame_length": description.network.frame_length,
                "parameters": sum(weights.numel() for weights in loaded.network.parameters()),
                **description.model_dump(mode="json", include={"classes", "recipe", "validation"}),
                "taught": {
                    name: _describe(examples) for name, examples in description.taught.items()
                },
            }
        )
    print(
        yaml.safe_dump_all(summaries, sort_keys=False, allow_unicode=True, default_flow_style=None),
        end="",
    )


def _describe(examples: tuple["Signature", ...]) -> dict[str, str | int]:
    latest = examples[-1]
    width = format_hz(latest.bandwidth_hz, 3)
    return {"modulation": latest.modulation, "width": width, "examples": len(examples)}
