"""From a recipe to a calibrated model."""

import itertools
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from dycocl.captures import Capture, open_capture
from dycocl.errors import RecipeError
from dycocl.model.file import Description, Model, load_model
from dycocl.model.network import Network, sharpened_log_probabilities
from dycocl.model.projector import Projector
from dycocl.model.shipped import shipped_model
from dycocl.simulation.generated import REPLICA
from dycocl.simulation.simulator import CLASSES, PairSimulator, Simulator
from dycocl.training.calibration import calibrate, calibration_error
from dycocl.training.checkpoint import Checkpoint
from dycocl.training.data import Batches, Material, Source, derive_seed
from dycocl.training.embedding import StretchContrast
from dycocl.training.finetuning import FuzzyClassification
from dycocl.training.loop import Step, fit
from dycocl.training.objective import Objective
from dycocl.training.pretraining import PRETRAINING_METHODS
from dycocl.training.recipe import Recipe, Stage
from dycocl.training.site import site_material

HELD_OUT_BATCH = 100
EMBEDDING_SNR_DB = (8.0, 40.0)  # below this, two stretches have too little in common


def run_recipe(
    recipe: Recipe,
    checkpoint_path: Path,
    device: torch.device,
    report: Callable[[str, Step], None] = lambda stage, step: None,
    open_capture: Callable[[Path], Capture] = open_capture,
) -> Model:
    """Run every stage and calibrate, resuming from the checkpoint where there is one."""
    material = _material(recipe, open_capture)
    checkpoint = Checkpoint(checkpoint_path, recipe.model_dump_json() + material.digest)
    saved = checkpoint.load()
    torch.manual_seed(recipe.seed)
    network = Network(recipe.network, len(material.classes))
    if recipe.start_from_shipped:
        _copy_all_but_heads(load_model(shipped_model(recipe.frame_length)).network, network)
    if recipe.start_from:
        earlier = load_model(recipe.start_from)
        made = earlier.description
        if made.network != recipe.network or made.classes != material.classes:
            raise RecipeError(f"start_from: {recipe.start_from} has another size or other classes")
        network = earlier.network
    stage_numbers = itertools.count()

    def run_stage(name: str, objective: Objective, settings: Stage, source: Source) -> None:
        number = next(stage_numbers)
        if saved and saved["stage"] > number:
            return
        fit(
            objective,
            settings,
            Batches(source, settings.batch_size, derive_seed(recipe.seed, number), device),
            resume=saved if saved and saved["stage"] == number else None,
            save=partial(checkpoint.save, stage=number),
            report=partial(report, name),
        )

    contrast = PRETRAINING_METHODS[recipe.pretraining.method](network.backbone, recipe.pretraining)
    run_stage("pre-training", contrast, recipe.pretraining, material.unlabelled)
    classification = FuzzyClassification(network, recipe.finetuning)
    run_stage("fine-tuning", classification, recipe.finetuning, material.labelled)
    torch.manual_seed(recipe.seed)
    projector = Projector(network)
    pairs = PairSimulator(recipe.frame_length, EMBEDDING_SNR_DB)
    run_stage("embedding", StretchContrast(network, projector), recipe.embedding, pairs)

    held_out = Batches(
        material.held_out, HELD_OUT_BATCH, derive_seed(recipe.seed, next(stage_numbers)), device
    )
    scores, labels = _score(network.eval(), held_out, 2 * recipe.calibration_frames)
    half = len(labels) // 2
    calibration = calibrate(scores[:half], labels[:half], material.classes)
    probabilities, labels = calibration.probabilities(scores[half:]), labels[half:]
    description = Description(
        network=recipe.network,
        classes=material.classes,
        calibration=calibration,
        recipe=recipe.model_dump(mode="json"),
        validation={
            "accuracy": round((probabilities.argmax(-1) == labels).float().mean().item(), 4),
            "calibration_error": round(calibration_error(probabilities, labels), 4),
        },
    )
    return Model(description, network.cpu(), projector.eval().cpu())


def _material(recipe: Recipe, open_capture: Callable[[Path], Capture]) -> Material:
    if recipe.data == "replica":
        replica = REPLICA.within(*recipe.snr_db)
        return Material(replica.classes, replica, replica, replica)
    simulator = Simulator(recipe.frame_length, recipe.snr_db)
    if recipe.captures:
        return site_material(recipe.captures, open_capture, simulator)
    return Material(CLASSES, simulator, simulator, simulator)


def _copy_all_but_heads(source: Network, target: Network) -> None:
    weights = {name: value for name, value in source.state_dict().items() if "heads" not in name}
    target.load_state_dict(weights, strict=False)


@torch.no_grad()
def _score(network: Network, data: Batches, count: int) -> tuple[Tensor, Tensor]:
    """Sharpened log-probabilities [count, C] and true labels [count], on the CPU."""
    scores, labels = [], []
    for batch in itertools.islice(data.starting_at(0), count // data.batch_size):
        scores.append(sharpened_log_probabilities(network(batch.frames)))
        labels.append(batch.labels)
    return torch.cat(scores).cpu(), torch.cat(labels).cpu()
