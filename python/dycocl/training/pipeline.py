"""From a recipe to a calibrated model."""

import itertools
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from dycocl.captures import Capture, open_capture
from dycocl.model.file import Description, Model, load_model, shipped_model
from dycocl.model.network import Network, sharpened_log_probabilities
from dycocl.simulation.simulator import CLASSES, Simulator
from dycocl.training.calibration import calibrate, calibration_error
from dycocl.training.checkpoint import Checkpoint
from dycocl.training.data import Batches, Material, derive_seed
from dycocl.training.finetuning import FuzzyClassification
from dycocl.training.loop import Step, fit
from dycocl.training.pretraining import DynamicConsistency
from dycocl.training.recipe import Recipe
from dycocl.training.site import site_material

HELD_OUT_BATCH = 100


def run_recipe(
    recipe: Recipe,
    checkpoint_path: Path,
    device: torch.device,
    report: Callable[[str, Step], None] = lambda stage, step: None,
    open_capture: Callable[[Path], Capture] = open_capture,
) -> Model:
    """Pre-train, fine-tune and calibrate, resuming from the checkpoint where there is one."""
    simulator = Simulator(recipe.frame_length, recipe.snr_db)
    if recipe.captures:
        material = site_material(recipe.captures, open_capture, simulator)
    else:
        material = Material(CLASSES, simulator, simulator, simulator)
    checkpoint = Checkpoint(checkpoint_path, recipe.model_dump_json() + material.digest)
    saved = checkpoint.load()
    torch.manual_seed(recipe.seed)
    network = Network(recipe.network, len(material.classes))
    if recipe.start_from_shipped:
        _copy_all_but_heads(load_model(shipped_model(recipe.frame_length)).network, network)
    pretraining, finetuning = recipe.pretraining, recipe.finetuning
    stages = (
        ("pre-training", pretraining, DynamicConsistency(network.backbone, pretraining)),
        ("fine-tuning", finetuning, FuzzyClassification(network, finetuning)),
    )
    sources = (material.unlabelled, material.labelled)
    for number, (name, settings, objective) in enumerate(stages):
        if saved and saved["stage"] > number:
            continue
        seed = derive_seed(recipe.seed, number)
        fit(
            objective,
            settings,
            Batches(sources[number], settings.batch_size, seed, device),
            resume=saved if saved and saved["stage"] == number else None,
            save=partial(checkpoint.save, stage=number),
            report=partial(report, name),
        )

    network.eval()
    seed = derive_seed(recipe.seed, len(stages))
    held_out = Batches(material.held_out, HELD_OUT_BATCH, seed, device)
    scores, labels = _score(network, held_out, 2 * recipe.calibration_frames)
    half = len(labels) // 2
    calibration = calibrate(scores[:half], labels[:half], material.classes)
    probabilities, labels = (scores[half:] / calibration.temperature).softmax(-1), labels[half:]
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
    return Model(description, network.cpu())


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
