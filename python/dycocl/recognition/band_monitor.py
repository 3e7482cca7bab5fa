"""From a whole band's samples to records of what is in it."""

import itertools
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta, timezone
from functools import cache
from os import PathLike
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dycocl.classes import NOISE, OFDM
from dycocl.recognition.engine import Engine
from dycocl.recognition.finding import Finding
from dycocl.recognition.full_band import FullBandProbe
from dycocl.recognition.recogniser import Recogniser
from dycocl.recognition.record import Record
from dycocl.recognition.runtime.cores import core_pool
from dycocl.spectrum import Detector, Emission
from dycocl.spectrum.detector import log_warning
from dycocl.tuning import Tuning, format_utc

LARGEST_PIECE = 1 << 18  # bounds the emissions that wait for a name, whatever the caller passes
# A pass of the network costs as much as 15 frames before it reads any, so emissions are gathered:
# this many, or those of this many samples.
BATCH_EMISSIONS = 16
BATCH_SAMPLES = 1 << 22


class _Batch(NamedTuple):
    recogniser: Recogniser
    emissions: list[Emission]
    findings: Future[list[Finding]]


class BandMonitor:
    """Feed it samples in pieces of any size; the records do not depend on the cuts.

    Noise is not reported. With `live`, an emission is also reported when it starts and while it
    lasts. With `keep_baseband`, each finished record carries the emission's samples. Without a
    `tuning`, call `retune` before `process`. `warn` is told of a band too crowded to follow.

    Three steps overlap: the transforms run on the network's threads, detection on the caller's,
    and naming on one of its own.
    """

    def __init__(
        self,
        tuning: Tuning | None = None,
        *,
        model: str | PathLike[str] = "",
        device: str = "auto",
        live: bool = False,
        keep_baseband: bool = False,
        warn: Callable[[str], None] = log_warning,
    ) -> None:
        self._device = device
        self.set_model(model)
        self._live = live
        self._keep_baseband = keep_baseband
        self._warn_once = cache(warn)  # not again at each retune and each gap
        self._tuning = tuning
        self._naming_thread = ThreadPoolExecutor(1, "naming")
        self.reset()

    def set_model(self, model: str | PathLike[str]) -> None:
        """Go on with another model and its taught signals. Safe while `process` runs."""
        self.recogniser = Recogniser(Engine(model, self._device))

    def reset(self) -> None:
        """Forget the stream: samples, time and ids count from 0 again, at the current tuning."""
        if self._tuning:
            self._tune(self._tuning)
        self._warn_once.cache_clear()
        self._ids = itertools.count()
        self._announced: dict[int, Record] = {}  # by the detector's id, until the emission ends
        self._position = self._tuned_at = self._detecting_from = 0  # in samples
        self._tuned_at_s = 0.0
        self._unnamed: list[Emission] = []
        self._batches: deque[_Batch] = deque()  # being named, the oldest first
        self._batched_at = 0  # in samples

    def process(self, samples: NDArray[np.complex64], wait: bool = True) -> list[Record]:
        """The records that the next samples [n] complete.

        A caller that has more samples at hand is served faster without `wait`. It gets the same
        records in the same order, but the latest come from a later call.
        """
        if self._tuning is None:
            raise ValueError("the sample rate is not known yet: call retune first")
        records: list[Record] = []
        while len(samples):
            # Cutting where the probe looks keeps its records in their place among the others.
            count = min(len(samples), self._probe.samples_wanted, LARGEST_PIECE)
            piece, samples = samples[:count], samples[count:]
            self._position += count
            probed = self._probe.process(piece)
            self._unnamed += self._detector.process(piece, wait=bool(probed)) + probed
            records += self._collect(wait=False)
        self._unnamed += self._detector.process(samples, wait)
        return records + self._collect(wait)

    def flush(self) -> list[Record]:
        """End every open emission. The stream may go on afterwards."""
        if self._position == self._detecting_from:
            return []
        self._unnamed += self._detector.flush() + self._probe.flush()
        records = self._collect(wait=True)
        records += [replace(record, state="end") for record in self._announced.values()]
        self._announced.clear()
        self._detecting_from = self._position
        self._probe.reset()
        return records

    def skip(self, count: int) -> list[Record]:
        """Flush, then pass over `count` samples that were lost or shed."""
        records = self.flush()
        self._position = self._detecting_from = self._position + count
        return records

    def retune(self, tuning: Tuning) -> list[Record]:
        """Flush, then go on under `tuning`. The first also times what was skipped before it."""
        records = self.flush()
        rate_hz = (self._tuning or tuning).sample_rate_hz
        self._tuned_at_s += (self._position - self._tuned_at) / rate_hz
        self._tuned_at = self._position
        self._tune(tuning)
        return records

    def _tune(self, tuning: Tuning) -> None:
        self._detector = Detector(
            tuning.sample_rate_hz,
            self._live,
            self._warn_once,
            start=lambda make: core_pool().submit(make).result,
        )
        self._probe = FullBandProbe(tuning.sample_rate_hz, self._live)
        self._tuning = tuning

    def _collect(self, wait: bool) -> list[Record]:
        """Start naming a batch if one is due. Without `wait`, the newest may stay unfinished."""
        is_overdue = self._position - self._batched_at >= BATCH_SAMPLES
        if self._unnamed and (wait or is_overdue or len(self._unnamed) >= BATCH_EMISSIONS):
            recogniser, emissions, self._unnamed = self.recogniser, self._unnamed, []
            findings = self._naming_thread.submit(recogniser.namer, emissions)
            self._batches.append(_Batch(recogniser, emissions, findings))
            self._batched_at = self._position
        records = []
        while self._batches and (
            wait or len(self._batches) > 1 or self._batches[0].findings.done()
        ):
            records += self._report(self._batches.popleft())
        return records

    def _report(self, batch: _Batch) -> list[Record]:
        records, recogniser = [], batch.recogniser
        for emission, finding in zip(batch.emissions, batch.findings.result(), strict=True):
            if self._probe.repeats(emission):
                continue
            # Whatever was announced gets an end, also when it proves to be part of another.
            absorbed = (self._announced.pop(part, None) for part in emission.replaces)
            records += [replace(record, state="end") for record in absorbed if record]
            if finding.modulation == OFDM:
                self._probe.note(emission)
            earlier = self._announced.pop(emission.id, None)
            if finding.modulation == NOISE and not earlier:
                continue
            record = self._record(emission, finding, recogniser.label(finding), earlier)
            recogniser.remember(record.id, finding)
            if record.state != "end":
                self._announced[emission.id] = record
            records.append(record)
        return records

    def _record(
        self, emission: Emission, finding: Finding, label: str, earlier: Record | None
    ) -> Record:
        assert self._tuning
        tuning, has_ended = self._tuning, emission.state == "end"
        sample_start = self._detecting_from + emission.sample_start
        since_tuning_s = (sample_start - self._tuned_at) / tuning.sample_rate_hz
        utc = tuning.utc and tuning.utc.astimezone(timezone.utc) + timedelta(seconds=since_tuning_s)
        offset_hz = round(float(emission.offset_hz), 1)
        baseband = None
        if self._keep_baseband and has_ended and emission.stretches:
            first = emission.stretches[0]
            baseband = replace(first, sample_start=self._detecting_from + first.sample_start)
        return Record(
            id=earlier.id if earlier else next(self._ids),
            state="end" if has_ended else "update" if earlier else "start",
            sample_start=int(sample_start),
            sample_count=int(emission.sample_count),
            time_s=round(float(self._tuned_at_s + since_tuning_s), 9),
            duration_s=round(float(emission.sample_count / tuning.sample_rate_hz), 9),
            utc=format_utc(utc) if utc else None,
            offset_hz=offset_hz,
            freq_hz=None if tuning.centre_hz is None else round(tuning.centre_hz + offset_hz, 1),
            bandwidth_hz=round(float(emission.bandwidth_hz), 1),
            power_dbfs=round(emission.power_dbfs, 1),
            snr_db=_rounded(emission.snr_db, 1),
            symbol_rate_hz=_rounded(finding.symbol_rate_hz, 2),
            modulation=finding.modulation,
            confidence=round(finding.confidence, 3),
            label=label,
            chances=finding.chances,
            baseband=baseband,
        )


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(float(value), digits)
