"""The network that a trial names."""

from pydantic import ValidationError

from dycocl.errors import RecipeError
from dycocl.experiments.baselines import BASELINES
from dycocl.experiments.baselines.ablations import ablated
from dycocl.experiments.dataset import DataSet
from dycocl.experiments.trial import Trial
from dycocl.model.classifier import Classifier
from dycocl.model.config import SIZES, NetworkConfig
from dycocl.model.file import Model, load_model
from dycocl.model.shipped import find_model
from dycocl.settings import explain


def build_network(trial: Trial, data: DataSet) -> Classifier | Model:
    """An untrained size or baseline, or else a model with its weights."""
    if trial.network in SIZES:
        return ablated(_config(trial, data), len(data.classes), trial.ablations)
    if trial.ablations:
        raise RecipeError(f"ablations are for {' and '.join(SIZES)}, not for {trial.network}")
    if trial.network in BASELINES:
        return BASELINES[trial.network](data.frame_length, len(data.classes), trial.width)
    if trial.pretraining or trial.finetuning:
        names = ", ".join((*SIZES, *BASELINES))
        raise RecipeError(f"network: {trial.network} is none of those that can be trained: {names}")
    return load_model(find_model(trial.network))


def _config(trial: Trial, data: DataSet) -> NetworkConfig:
    try:
        sizes = SIZES[trial.network](data.frame_length).model_dump() | trial.sizes
        config = NetworkConfig.model_validate(sizes)
    except ValidationError as error:
        raise RecipeError(f"sizes, for the frames of {data.name}: {explain(error)}") from error
    if config.frame_length != data.frame_length:
        raise RecipeError(f"this study needs frames of {config.frame_length}, unlike {data.name}")
    return config
