"""The untrained network that a trial names."""

from pydantic import ValidationError

from dycocl.errors import RecipeError
from dycocl.experiments.baselines import BASELINES
from dycocl.experiments.baselines.ablations import ablated
from dycocl.experiments.dataset import DataSet
from dycocl.experiments.trial import Trial
from dycocl.model.classifier import Classifier
from dycocl.model.config import SIZES, NetworkConfig
from dycocl.settings import explain


def is_untrained(trial: Trial) -> bool:
    """Otherwise the trial names a model, which brings its weights."""
    return trial.network in (*SIZES, *BASELINES)


def build_network(trial: Trial, data: DataSet) -> Classifier:
    if trial.network in BASELINES:
        return BASELINES[trial.network](data.frame_length, len(data.classes), trial.width)
    try:
        sizes = SIZES[trial.network](data.frame_length).model_dump() | trial.sizes
        config = NetworkConfig.model_validate(sizes)
    except ValidationError as error:
        raise RecipeError(f"sizes, for the frames of {data.name}: {explain(error)}") from error
    return ablated(config, len(data.classes), trial.ablations)
