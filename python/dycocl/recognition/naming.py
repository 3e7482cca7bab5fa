"""Naming a whole emission from its frames, and from what only a longer look can show."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from dycocl.classes import CARRIER, NOISE, OFDM, UNKNOWN
from dycocl.model.taught import EMBEDDING_WIDTH
from dycocl.recognition.cyclic_prefix import has_cyclic_prefix
from dycocl.recognition.decision import Decider
from dycocl.recognition.engine import Engine
from dycocl.recognition.finding import Finding
from dycocl.recognition.framing import MOST_FRAMES, Place, cut_frames, frame_places, frames_at
from dycocl.recognition.runtime.inference import Rows
from dycocl.recognition.sidebands import has_am_sidebands
from dycocl.recognition.zoom import zoom_on_line
from dycocl.spectrum import Emission

Chances = NDArray[np.float64]  # [classes]

# How well a frame that holds only a carrier, or only noise, agrees with each kind of emission.
CARRIER_FITS = {"OOK": 0.3, "2FSK": 0.25, "FM": 0.4, "AM": 0.5}
NOISE_FITS = 0.15
FULL_PRESENCE = 0.25  # share of the frames
STRAY_FRAME_SHARE = 0.01  # keeps one odd frame from ruling a class out
MOST_INDEPENDENT_FRAMES = 2.0  # frames of one emission share their faults

# A few frames are read first. The rest follow unless those leave no doubt.
FIRST_FRAMES = 4
ALL_FRAMES = 2 * MOST_FRAMES
SURE_CHANCE = 0.95
NEVER_SURE = (NOISE, CARRIER, UNKNOWN, "SSB")  # more frames or a longer look may show otherwise

# The least product of duration and width in which a class can show itself; less is a click or,
# for a sweep, a drifting carrier.
FEWEST_CYCLES = {NOISE: 0, CARRIER: 0, UNKNOWN: 0, "CSS": 500, "SSB": 200}
FEWEST_CYCLES_OTHERWISE = 32

# What frames of OFDM may be taken for when its symbols are longer than they are.
NOISE_LIKE = (NOISE, OFDM, "SSB", "16QAM", "64QAM", "8PSK")
PREFIX_CONFIDENCE = 0.99
STRONG_SNR_DB = 6.0  # a burst this strong is listed, as unknown, even if it looks like noise
LIKELY_NOISE = 0.15  # a weak, unnamed emission with this chance of being noise is not listed


@dataclass
class _Case:
    """An emission, and what has been learnt of it so far."""

    emission: Emission
    unread: list[Place]
    probabilities: Rows  # [frames read, classes]
    chances: Chances = field(init=False)  # as those frames give them
    embedding: NDArray[np.float32] = field(
        default_factory=lambda: np.zeros(EMBEDDING_WIDTH, np.float32)
    )

    def take(self, count: int) -> list[Place]:
        """At least `count` of the unread places if there are so many, evenly spread."""
        step = max(len(self.unread) // count, 1)
        taken = self.unread[step // 2 :: step]
        del self.unread[step // 2 :: step]
        return taken

    @cached_property
    def has_prefix(self) -> bool:
        return any(has_cyclic_prefix(each.active_samples) for each in self.emission.stretches[:1])


class EmissionNamer:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.classes = engine.classes
        self.frame_length = engine.frame_length
        # The detector's finding is evidence against noise, unless all it found is a plateau.
        self._decide = Decider(self.classes, noise_guards={})
        self._decide_guarded = Decider(self.classes, engine.calibration.noise_guards)
        self._is_noise_like = np.isin(self.classes, NOISE_LIKE)
        self._fewest_cycles = np.array(
            [FEWEST_CYCLES.get(name, FEWEST_CYCLES_OTHERWISE) for name in self.classes]
        )
        self._pauses = _pause_fits(self.classes)
        self._first_frames = FIRST_FRAMES

    @contextmanager
    def thoroughly(self) -> Iterator[None]:
        """Meanwhile every frame is read, which gives a steadier embedding."""
        self._first_frames = ALL_FRAMES
        try:
            yield
        finally:
            self._first_frames = FIRST_FRAMES

    def __call__(self, emissions: Sequence[Emission]) -> list[Finding]:
        """Name them all, in at most two batches."""
        none_read = np.empty((0, len(self.classes)), np.float32)
        cases = [_Case(emission, self._places(emission), none_read) for emission in emissions]
        self._read(cases, self._first_frames)
        self._read([case for case in cases if not self._is_settled(case)], ALL_FRAMES)
        return [Finding.of(case.emission, *self._name(case), case.embedding) for case in cases]

    def _places(self, emission: Emission) -> list[Place]:
        stretches = () if emission.backdrop else emission.stretches
        return frame_places(stretches, emission.bandwidth_hz, self.frame_length)

    def _read(self, cases: list[_Case], count: int) -> None:
        """About `count` more frames of each, in one batch."""
        if not cases:
            return
        frames = [
            frames_at(case.emission.stretches, case.take(count), self.frame_length)
            for case in cases
        ]
        reading = self._engine.read(np.concatenate(frames))
        bounds = pairwise(accumulate(map(len, frames), initial=0))
        for case, (start, stop) in zip(cases, bounds, strict=True):
            case.probabilities = np.concatenate(
                (case.probabilities, reading.probabilities[start:stop])
            )
            case.chances = self._combine(case.probabilities)
            case.embedding += reading.embeddings[start:stop].sum(0)

    def _is_settled(self, case: _Case) -> bool:
        return self._is_sure(case) or self._is_ofdm_by_prefix(case)

    def _is_sure(self, case: _Case) -> bool:
        best = case.chances.argmax()
        is_plain = not case.emission.plateau and self.classes[best] not in NEVER_SURE
        return is_plain and case.chances[best] >= SURE_CHANCE

    def _is_ofdm_by_prefix(self, case: _Case) -> bool:
        is_noise_like = not self._is_sure(case) and case.chances[self._is_noise_like].sum() > 0.5
        may_be = OFDM in self.classes and (case.emission.backdrop or is_noise_like)
        return may_be and case.has_prefix

    def _name(self, case: _Case) -> tuple[str, float, dict[str, float]]:
        """The answer, its confidence, and the chance of each class."""
        emission, chances = case.emission, case.chances
        if self._is_ofdm_by_prefix(case):
            return OFDM, PREFIX_CONFIDENCE, {OFDM: PREFIX_CONFIDENCE}
        if emission.backdrop:
            return NOISE, 1.0, {NOISE: 1.0}
        if self.classes[chances.argmax()] == "SSB":
            chances = self._reconsider_speech(emission, chances)
        chances = self._reconsider_am(emission, chances)
        chances = chances * self._is_long_enough(emission)
        decide = self._decide_guarded if emission.plateau else self._decide
        answers, confidence = decide(chances[None])
        modulation = decide.names[answers[0]]
        chance_of = dict(zip(self.classes, chances.tolist(), strict=True))
        if modulation not in (NOISE, UNKNOWN):
            return modulation, float(confidence[0]), chance_of
        is_strong_burst = not emission.plateau and (emission.snr_db or 0) >= STRONG_SNR_DB
        if chance_of.get(NOISE, 0) >= LIKELY_NOISE and not is_strong_burst:
            return NOISE, chance_of[NOISE], chance_of
        return UNKNOWN, chance_of.get(UNKNOWN, 0.0), chance_of

    def _reconsider_speech(self, emission: Emission, chances: Chances) -> Chances:
        """Take a closer look's answer instead, if it is a keyed or a bare carrier."""
        if not (line := zoom_on_line(emission.stretches[0], emission.bandwidth_hz)):
            return chances
        stretch, width_hz = line
        frames = cut_frames([stretch], width_hz, self.frame_length)
        closer = self._combine(self._engine.probabilities(frames))
        return closer if self.classes[closer.argmax()] in ("OOK", CARRIER) else chances

    def _reconsider_am(self, emission: Emission, chances: Chances) -> Chances:
        """Without sidebands, the chance of AM goes to the carrier."""
        if not {"AM", CARRIER} <= set(self.classes):
            return chances
        pair = [self.classes.index("AM"), self.classes.index(CARRIER)]
        both = chances[pair].sum()
        if both > 0.5 and not has_am_sidebands(emission.stretches[0], emission.bandwidth_hz):
            chances = chances.copy()
            chances[pair] = 0, both
        return chances

    def _is_long_enough(self, emission: Emission) -> NDArray[np.bool_]:
        seconds = sum(len(s.active_samples) / s.sample_rate_hz for s in emission.stretches)
        return seconds * emission.bandwidth_hz >= self._fewest_cycles

    def _combine(self, probabilities: Rows) -> Chances:
        """Frames' probabilities, [N, classes], to the emission's."""
        usable = probabilities[probabilities.any(1)]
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
