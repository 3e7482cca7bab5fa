"""Naming each frame of a stream that holds one channel."""

from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from dycocl.recognition.decision import Decider
from dycocl.recognition.engine import DEFAULT_FRAME_LENGTH, Engine


class Answer(NamedTuple):
    sample_start: int  # the frame's first sample, counted since the last reset
    modulation: str
    confidence: float


class FrameClassifier:
    """Feed it samples in pieces of any size; the answers do not depend on the cuts.

    A frame starts every `hop` samples (0 means `frame_length`). Each answer rests on the mean
    probabilities of the last `smoothing` frames.
    """

    def __init__(
        self,
        frame_length: int = DEFAULT_FRAME_LENGTH,
        model: str | PathLike[str] = "",
        device: str = "auto",
        *,
        hop: int = 0,
        smoothing: int = 1,
    ) -> None:
        frame_length = _whole("frame_length", frame_length, least=1)
        hop = _whole("hop", hop, least=0)
        smoothing = _whole("smoothing", smoothing, least=1)
        self.engine = self._latest_engine = Engine(model, device, frame_length)
        self.hop = hop or frame_length
        self.smoothing = smoothing
        self._pending: NDArray[np.complex64]  # from `next_start` on
        self.reset()

    def set_model(self, model: str | PathLike[str]) -> None:
        """Use another model from the next piece on. Safe while `process` runs."""
        self._latest_engine = Engine(model, str(self.engine.device), self.engine.frame_length)

    def reset(self) -> None:
        self.next_start = 0  # every frame that starts before this sample is settled
        self.received = 0
        self._forget()

    def process(self, samples: NDArray[np.complex64]) -> list[Answer]:
        """The answers for the frames that `samples` [n] completes."""
        if self._latest_engine is not self.engine:
            self._start_deciding()
        between_frames = max(0, self.next_start - self.received)
        self.received += len(samples)
        pending = np.concatenate((self._pending, samples[between_frames:]), dtype=np.complex64)
        if len(pending) < self.engine.frame_length:
            self._pending = pending
            return []
        frames = sliding_window_view(pending, self.engine.frame_length)[:: self.hop]
        starts = range(self.next_start, self.next_start + len(frames) * self.hop, self.hop)
        self.next_start = starts.stop
        self._pending = pending[len(frames) * self.hop :].copy()
        answers, confidence = self._decide(self._smooth(self.engine.probabilities(frames)))
        names = [self._decide.names[answer] for answer in answers.tolist()]
        return list(map(Answer, starts, names, confidence.tolist()))

    def skip(self, count: int) -> int:
        """Pass over `count` samples, and return the frames lost. Later frames keep their place."""
        self.received += count
        lost = len(range(self.next_start, self.received, self.hop))
        self.next_start += lost * self.hop
        self._forget()
        return lost

    def _forget(self) -> None:
        self._pending = np.empty(0, np.complex64)
        self._start_deciding()

    def _start_deciding(self) -> None:
        self.engine = self._latest_engine
        self._decide = Decider(self.engine.classes, self.engine.calibration.noise_guards)
        self._recent: NDArray[Any] = np.zeros((self.smoothing, len(self.engine.classes)))

    def _smooth(self, probabilities: NDArray[np.float32]) -> NDArray[np.floating]:
        """Frames without evidence stay without, and do not dilute their neighbours."""
        if self.smoothing == 1:
            return probabilities
        history = np.concatenate((self._recent, probabilities))
        self._recent = history[-self.smoothing :]
        running = history.cumsum(0)
        sums = running[self.smoothing :] - running[: -self.smoothing]
        has_evidence = probabilities.any(1, keepdims=True)
        return has_evidence * sums / np.maximum(sums.sum(1, keepdims=True), 1)


def _whole(name: str, value: float, least: int) -> int:
    """Flowgraphs compute their parameters, so 512.0 is as good as 512."""
    if not (value >= least and value % 1 == 0):
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value}")
    return int(value)
