"""`gr-dycocl evaluate`: score a model on a labelled data set."""

import json
from typing import Annotated

import typer

from dycocl.cli.options import DATA_HELP, Device


def evaluate(
    data: Annotated[str, typer.Option("--data", metavar="FILE", help=DATA_HELP)],
    model: Annotated[
        str, typer.Option("--model", metavar="FILE", help="A model file, or a shipped one's name.")
    ] = "replica-128",
    shots: Annotated[
        int, typer.Option(min=0, metavar="N", help="Frames per class per SNR to adapt with.")
    ] = 0,
    draws: Annotated[int, typer.Option(min=1, metavar="N", help="Draws of the shots.")] = 5,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Of the first draw.")] = 0,
    frames_per_cell: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Use at most this many frames per class per SNR."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    device: Device = "auto",
) -> None:
    """Adapt a model with a few labelled frames, and score it on the rest. No file is changed."""
    from dycocl.experiments import evaluation
    from dycocl.experiments.opening import open_data
    from dycocl.model.device import prepare_device
    from dycocl.model.file import load_model
    from dycocl.model.shipped import find_model

    chosen, loaded = prepare_device(device), load_model(find_model(model))
    seeds = range(seed, seed + (draws if shots else 1))
    result = evaluation.evaluate(loaded, open_data(data, frames_per_cell), shots, seeds, chosen)
    if as_json:
        print(json.dumps({**result, "model": model}))
        return
    deviation = result["accuracy_deviation"]
    spread = "" if deviation is None else f" ± {deviation:.1%} over {len(seeds)} draws,"
    print(f"accuracy {result['accuracy']:.1%}{spread} on {result['tested_frames']:,} frames")
    for snr_db, accuracy in result["accuracy_by_snr"].items():
        print(f"{snr_db:5} dB {accuracy:6.1%}")
