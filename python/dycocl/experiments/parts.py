"""The parts of a data set that a trial trains and is tested on."""

from typing import NamedTuple

from dycocl.errors import DataError
from dycocl.experiments.dataset import DataSet
from dycocl.experiments.trial import Trial


class Parts(NamedTuple):
    unlabelled: DataSet
    labelled: DataSet
    validation: DataSet
    test: DataSet


def divide(data: DataSet, trial: Trial, seed: int) -> Parts:
    """The same seed gives every network the same parts, so that their scores can be paired."""
    data = data.subset(data.snr_db >= trial.lowest_snr_db)
    if trial.split is None:
        shots, rest = held_back_shots(data, trial.shots or 0, seed)
        return Parts(shots, shots, shots, rest)
    training, validation, test = data.split(trial.split, seed)
    labelled = training if trial.shots is None else training.draw_shots(trial.shots, seed)[0]
    return Parts(training, labelled, validation, test)


def held_back_shots(data: DataSet, shots: int, seed: int) -> tuple[DataSet, DataSet]:
    """The shots, and the rest, which must leave something of every class at every SNR."""
    drawn, rest = data.draw_shots(shots, seed)
    if not rest or len(rest.cells()) < len(data.cells()):
        raise DataError(f"{shots} shots leave no frame of {data.name} to test on; draw fewer")
    return drawn, rest
