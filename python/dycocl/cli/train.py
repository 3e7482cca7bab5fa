"""`gr-dycocl train`: make a model from a recipe."""

from pathlib import Path
from typing import Annotated

import typer

from dycocl.cli.options import (
    Channel,
    Device,
    Format,
    Overwrite,
    Rate,
    capture_opener,
    check_output,
)


def train(
    recipe: Annotated[Path, typer.Argument(metavar="RECIPE", help="A YAML recipe.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="By default, runs/ and the recipe's name."
        ),
    ] = None,
    rate: Rate = None,
    sample_format: Format = None,
    channel: Channel = None,
    device: Device = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Train a model. Run it again after an interruption, and it goes on where it stopped."""
    from dycocl.training.recipe import load_recipe

    settings = load_recipe(recipe)
    output = output or Path("runs", f"{recipe.stem}.safetensors")
    check_output(output, overwrite)
    output.parent.mkdir(parents=True, exist_ok=True)

    from dycocl.model.file import save_model
    from dycocl.report.progress import training_progress
    from dycocl.training import ranks
    from dycocl.training.pipeline import run_recipe

    checkpoint = output.with_name(f"{output.name}.checkpoint")
    read = capture_opener(rate, None, sample_format, channel)
    with ranks.joined(device) as own_device, training_progress() as report:
        model = run_recipe(settings, checkpoint, own_device, report, read)
        if not ranks.is_first():
            return
    save_model(model, output)
    checkpoint.unlink(missing_ok=True)
    accuracy = model.description.validation["accuracy"]
    print(f"Wrote {output}: right on {accuracy:.1%} of held-out frames")
