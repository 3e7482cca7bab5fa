"""The `classifier` block."""

import time
from functools import cache
from os import PathLike
from typing import TYPE_CHECKING, Any

import pmt
from gnuradio.dycocl._lookahead import LookaheadBlock, LookaheadWork
from gnuradio.dycocl._messages import to_dictionary
from gnuradio.dycocl._streams import LIVE_BUFFER_SAMPLES, Samples

from dycocl.recognition.worker import Overload, check_overload
from dycocl.report.shedding import SheddingLog

if TYPE_CHECKING:
    from dycocl.recognition.frame_classifier import Answer, FrameClassifier

MODULATION = pmt.intern("modulation")
CONFIDENCE = pmt.intern("confidence")
CHANGES = "changes"

GATHER_S = 0.03  # the longest that a frame waits for its batch to fill
SHEDDING_BACKLOG = LIVE_BUFFER_SAMPLES // 2
HELD_BATCHES = 4  # one leaves, two are classified, and one gathers
# In samples. While a batch is classified, a radio must find room behind the backlog.
LARGEST_BATCH = {"wait": LIVE_BUFFER_SAMPLES // HELD_BATCHES, "drop": SHEDDING_BACKLOG // 4}

_symbol = cache(pmt.intern)


class classifier(LookaheadBlock):
    """Tag each frame of a stream that holds one channel with its modulation.

    Samples and upstream tags pass unchanged. A frame's first sample gains the tags `modulation`
    (a symbol) and `confidence` (a double). Port `changes` sends a dict of those two and
    `sample_start` whenever the modulation changes. Port `commands` takes `model`, a file to swap
    to.

    Args:
        frame_length: samples in a frame; 1024 or 128 for the shipped models
        model: a model file, or "" for the shipped one
        device: "auto" (CUDA when present), "cpu" or "cuda"
        hop: samples from one frame's start to the next; 0 means `frame_length`
        smoothing: frames whose probabilities are averaged for each answer
        tag_on_change: tag only the frames whose modulation differs from the last
        overload: "wait" tags every frame; "drop" leaves frames untagged rather than stall a radio
    """

    def __init__(
        self,
        frame_length: int = 1024,
        model: str | PathLike[str] = "",
        device: str = "auto",
        *,
        hop: int = 0,
        smoothing: int = 1,
        tag_on_change: bool = False,
        overload: Overload = "wait",
    ) -> None:
        from dycocl.recognition.frame_classifier import FrameClassifier  # GRC must not load torch

        check_overload(overload)
        frames = FrameClassifier(frame_length, model, device, hop=hop, smoothing=smoothing)
        self._work = _Tagger(frames, tag_on_change, overload)
        super().__init__(self._work)

    def set_model(self, model: str | PathLike[str]) -> None:
        """Go on with another model. One that cannot be used is logged, and the old one stays."""
        self._work.try_command({"model": model})

    @property
    def shed_frames(self) -> int:
        """Frames left untagged so far under `overload="drop"`."""
        return self._work.shed.count


class _Tagger(LookaheadWork):
    """Samples wait in the input buffer until every frame that starts among them is tagged."""

    def __init__(self, frames: "FrameClassifier", tag_on_change: bool, overload: Overload) -> None:
        engine = frames.engine
        batch_samples = min(engine.batch_frames * frames.hop, LARGEST_BATCH[overload])
        # No more than is needed, because locking a flowgraph empties its buffers.
        needed = LIVE_BUFFER_SAMPLES if overload == "drop" else HELD_BATCHES * batch_samples
        buffer_samples = max(needed, 4 * engine.frame_length)
        super().__init__("classifier", buffer_samples, has_output=True, message_ports=(CHANGES,))
        self.shed = SheddingLog(self.log.warn, "frames")
        self._frames = frames
        self._tag_on_change = tag_on_change
        self._overload = overload
        self._batch_samples = batch_samples
        self._classified_at = 0.0

    def start(self) -> bool:
        self._frames.reset()
        self._last_modulation = ""
        self._released = 0  # since this start, like the classifier's own counts
        return super().start()

    def advance(self, samples: Samples, output: Samples | None, has_ended: bool) -> int:
        assert output is not None
        # Letting tagged samples go first makes room for a whole batch to gather.
        if self._frames.settled == self._released:
            self._classify(samples[self._frames.received - self._released :], has_ended)
        received = self._frames.received
        is_complete = has_ended and received == self._released + len(samples)
        settled = received if is_complete else self._frames.settled
        count = min(settled - self._released, len(output))
        output[:count] = samples[:count]
        self._released += count
        return count

    def obey(self, command: dict[str, Any]) -> None:
        if command.keys() != {"model"} or not isinstance(command["model"], str | PathLike):
            raise ValueError(f"the one command is 'model', with a file's name, not {command}")
        self._frames.set_model(command["model"])

    def _classify(self, unseen: Samples, has_ended: bool) -> None:
        if self._overload == "drop" and len(unseen) > SHEDDING_BACKLOG:
            self.shed.add(self._frames.skip(len(unseen) - self._batch_samples))
            unseen = unseen[-self._batch_samples :]
        is_due = has_ended or time.monotonic() - self._classified_at >= GATHER_S
        if is_due or len(unseen) >= self._batch_samples:
            self._classified_at = time.monotonic()
            batch = unseen[: self._batch_samples]
            self._announce(self._frames.process(batch, wait=len(batch) == len(unseen)))

    def _announce(self, answers: list["Answer"]) -> None:
        origin = self.nitems_written(0) - self._released
        add_tag = self.add_item_tag
        is_heard = pmt.is_pair(self.message_subscribers(pmt.intern(CHANGES)))
        for answer in answers:
            offset = origin + answer.sample_start
            has_changed = answer.modulation != self._last_modulation
            self._last_modulation = answer.modulation
            if has_changed and is_heard:
                change = answer._replace(sample_start=offset)._asdict()
                self.message_port_pub(pmt.intern(CHANGES), to_dictionary(change))
            if has_changed or not self._tag_on_change:
                add_tag(0, offset, MODULATION, _symbol(answer.modulation))
                add_tag(0, offset, CONFIDENCE, pmt.from_double(answer.confidence))

    def stop(self) -> bool:
        self.shed.report()
        return super().stop()
