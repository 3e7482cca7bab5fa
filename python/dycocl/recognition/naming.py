"""Naming a whole emission from its frames, and from what only a longer look can show."""

from collections.abc import Sequence
from os import PathLike
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from dycocl.classes import CARRIER, NOISE, OFDM, UNKNOWN
from dycocl.recognition.cyclic_prefix import has_cyclic_prefix
from dycocl.recognition.decision import Decider
from dycocl.recognition.engine import Engine
from dycocl.recognition.framing import cut_frames
from dycocl.spectrum import Emission

# How well a frame that holds only a carrier, or only noise, agrees with each kind of emission.
CARRIER_FITS = {"OOK": 0.3, "2FSK": 0.25, "FM": 0.4, "AM": 0.5}
NOISE_FITS = 0.15
FULL_PRESENCE = 0.25  # share of the frames
STRAY_FRAME_SHARE = 0.01  # keeps one odd frame from ruling a class out
MOST_INDEPENDENT_FRAMES = 2.0  # frames of one emission share their faults

# What frames of OFDM may be taken for when its symbols are longer than they are.
NOISE_LIKE = (NOISE, OFDM, UNKNOWN, "SSB", "16QAM", "64QAM", "8PSK")
WITHOUT_SYMBOL_CLOCK = (NOISE, CARRIER, OFDM, "CSS", "FM", "AM", "SSB")
PREFIX_CONFIDENCE = 0.99
STRONG_SNR_DB = 6.0  # a burst this strong is listed, as unknown, even if it looks like noise
LIKELY_NOISE = 0.15  # a weak, unnamed emission with this chance of being noise is not listed


class Naming(NamedTuple):
    modulation: str
    confidence: float
    symbol_rate_hz: float | None = None


class EmissionNamer:
    def __init__(self, model: str | PathLike[str], device: str) -> None:
        self._engine = Engine(model, device)
        self.classes = self._engine.classes
        # The detector's finding is evidence against noise, unless all it found is a plateau.
        self._decide = Decider(self.classes, noise_guards={})
        self._decide_guarded = Decider(self.classes, self._engine.calibration.noise_guards)
        self._is_noise_like = np.isin(self.classes, NOISE_LIKE)
        self._pauses = _pause_fits(self.classes)

    def __call__(self, emissions: Sequence[Emission]) -> list[Naming]:
        """Name them all in one batch."""
        if not emissions:
            return []
        frames = [cut_frames(emission, self._engine.frame_length) for emission in emissions]
        probabilities = self._engine.probabilities(np.concatenate(frames))
        each = np.split(probabilities, np.cumsum([len(cut) for cut in frames])[:-1])
        return list(map(self._name, emissions, each))

    def _name(self, emission: Emission, frame_probabilities: NDArray[np.float32]) -> Naming:
        if emission.backdrop:
            return self._name_noise_like(emission) or Naming(NOISE, 1.0)
        chances = self._combine(frame_probabilities)
        if chances[self._is_noise_like].sum() > 0.5 and (named := self._name_noise_like(emission)):
            return named
        decide = self._decide_guarded if emission.plateau else self._decide
        answers, confidence = decide(chances[None])
        modulation = decide.names[answers[0]]
        is_strong_burst = not emission.plateau and (emission.snr_db or 0) >= STRONG_SNR_DB
        if modulation == NOISE and is_strong_burst:
            return Naming(UNKNOWN, float(confidence[0]))
        if modulation == UNKNOWN and not is_strong_burst and self._may_be_noise(chances):
            return Naming(NOISE, float(chances[self.classes.index(NOISE)]))
        has_symbols = modulation not in WITHOUT_SYMBOL_CLOCK
        rate = emission.symbol_rate_hz if has_symbols else None
        return Naming(modulation, float(confidence[0]), rate)

    def _name_noise_like(self, emission: Emission) -> Naming | None:
        if OFDM in self.classes and emission.stretches:
            first = emission.stretches[0]
            if has_cyclic_prefix(first.samples[first.active]):
                return Naming(OFDM, PREFIX_CONFIDENCE)
        return None

    def _may_be_noise(self, chances: NDArray[np.float64]) -> bool:
        return NOISE in self.classes and chances[self.classes.index(NOISE)] >= LIKELY_NOISE

    def _combine(self, frame_probabilities: NDArray[np.float32]) -> NDArray[np.float64]:
        """Frames' probabilities [N, classes] to the emission's [classes]."""
        usable = frame_probabilities[frame_probabilities.any(1)]
        if len(usable) == 0:
            return np.zeros(len(self.classes))
        # Only a class that some frames show may claim the others as its pauses.
        presence = np.minimum(usable.mean(0) / FULL_PRESENCE, 1)
        support = usable + presence * (usable @ self._pauses)
        evidence = np.log(support + STRAY_FRAME_SHARE).mean(0)
        return softmax(evidence * min(len(usable) ** 0.5, MOST_INDEPENDENT_FRAMES))


def _pause_fits(classes: tuple[str, ...]) -> NDArray[np.float64]:
    """[frame's class, emission's class]: a pause in speech is a carrier, yet the station is AM."""
    rows = {CARRIER: CARRIER_FITS, NOISE: {name: NOISE_FITS for name in classes if name != NOISE}}
    return np.array([[rows.get(frame, {}).get(name, 0.0) for name in classes] for frame in classes])
