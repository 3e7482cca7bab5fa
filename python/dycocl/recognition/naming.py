"""Naming a whole emission from its frames, and from what only a longer look can show."""

from collections.abc import Sequence
from os import PathLike
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from dycocl.classes import CARRIER, NOISE
from dycocl.recognition.cyclic_prefix import find_cyclic_prefix
from dycocl.recognition.decision import Decider
from dycocl.recognition.engine import Engine
from dycocl.recognition.framing import cut_frames
from dycocl.spectrum import Emission

# How well a frame that holds only a carrier, or only noise, agrees with each kind of emission.
CARRIER_FITS = {"OOK": 0.3, "2FSK": 0.25, "FM": 0.4, "AM": 0.5}
NOISE_FITS = 0.15
STRAY_FRAME_SHARE = 0.01  # keeps one odd frame from ruling a class out
MOST_INDEPENDENT_FRAMES = 2.0  # frames of one emission share their faults


class Naming(NamedTuple):
    modulation: str
    confidence: float
    symbol_rate_hz: float | None


class EmissionNamer:
    def __init__(self, model: str | PathLike[str], device: str) -> None:
        self._engine = Engine(model, device)
        self.classes = self._engine.classes
        self._decide = Decider(self.classes, self._engine.calibration)
        self._agreement = _agreement(self.classes)

    def __call__(self, emissions: Sequence[Emission]) -> list[Naming]:
        """Name them all in one batch."""
        if not emissions:
            return []
        frames = [cut_frames(emission, self._engine.frame_length) for emission in emissions]
        probabilities = self._engine.probabilities(np.concatenate(frames))
        each = np.split(probabilities, np.cumsum([len(cut) for cut in frames])[:-1])
        return list(map(self._name, emissions, each))

    def _name(self, emission: Emission, frame_probabilities: NDArray[np.float32]) -> Naming:
        if "OFDM" in self.classes and emission.stretches:
            first = emission.stretches[0]
            if prefix := find_cyclic_prefix(first.samples[first.active]):
                return Naming("OFDM", 0.99, prefix.symbol_rate * first.sample_rate_hz)
        if emission.backdrop:
            return Naming(NOISE, 1.0, None)
        answers, confidence = self._decide(self._combine(frame_probabilities)[None])
        return Naming(self._decide.names[answers[0]], float(confidence[0]), emission.symbol_rate_hz)

    def _combine(self, frame_probabilities: NDArray[np.float32]) -> NDArray[np.float64]:
        """Frames' probabilities [N, classes] to the emission's [classes]."""
        usable = frame_probabilities[frame_probabilities.any(1)]
        if len(usable) == 0:
            return np.zeros(len(self.classes))
        evidence = np.log(usable @ self._agreement + STRAY_FRAME_SHARE).mean(0)
        return softmax(evidence * min(len(usable) ** 0.5, MOST_INDEPENDENT_FRAMES))


def _agreement(classes: tuple[str, ...]) -> NDArray[np.float64]:
    """[frame's class, emission's class]: a pause in speech is a carrier, yet the station is AM."""
    agreement = np.eye(len(classes))
    if CARRIER in classes:
        agreement[classes.index(CARRIER)] += [CARRIER_FITS.get(name, 0) for name in classes]
    if NOISE in classes:
        agreement[classes.index(NOISE)] = [1 if name == NOISE else NOISE_FITS for name in classes]
    return agreement
