"""Whether strange waveforms come out unknown, known ones do not, and strange ones can be taught."""

import argparse
import json
from collections import Counter
from statistics import fmean

import numpy as np
from gnuradio.dycocl.scenes import MODULATIONS, transmit
from numpy.typing import NDArray

from dycocl.classes import UNKNOWN
from dycocl.recognition.band_monitor import BandMonitor
from dycocl.recognition.record import Record
from dycocl.tuning import Tuning
from strangers import STRANGERS

RATE_HZ = 1e6
SNR_DB = 15
SIGNAL_SAMPLES = 1 << 16
WIDTHS = (0.04, 0.15)  # of the band
TESTS_PER_ROUND = 4


def hear(
    monitor: BandMonitor,
    signal: NDArray[np.complexfloating],
    width: float,
    rng: np.random.Generator,
) -> Record | None:
    """The strongest record of a burst, at a random frequency and gain."""
    samples = rng.standard_normal(4 * len(signal)).view(complex) / np.sqrt(2)
    mixer = np.exp(2j * np.pi * rng.uniform(-0.35, 0.35) * np.arange(len(signal)))
    samples[len(signal) // 2 :][: len(signal)] += (
        (10 ** (SNR_DB / 10) * width) ** 0.5 * signal * mixer
    )
    samples = (samples * 10 ** rng.uniform(-3, 0)).astype(np.complex64)
    records = monitor.process(samples) + monitor.flush()
    return max(records, key=lambda r: r.duration_s * 10 ** (r.power_dbfs / 10), default=None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10, help="each with its own width")
    parser.add_argument("--model", default="", help="a model file instead of the shipped one")
    options = parser.parse_args()
    rng = np.random.default_rng(0)
    answers: dict[str, Counter[str]] = {name: Counter() for name in STRANGERS}
    named: dict[int, list[bool]] = {1: [], 5: []}
    known_kept, known_mislabelled = [], []
    for _ in range(options.rounds):
        # All five share one width, so that the width cannot tell them apart.
        width, monitor = rng.uniform(*WIDTHS), BandMonitor(Tuning(RATE_HZ), model=options.model)
        for shots in range(1, max(named) + 1):
            for name, make in STRANGERS.items():
                record = hear(monitor, make(SIGNAL_SAMPLES, width, rng), width, rng)
                answers[name][record.modulation if record else "missed"] += 1
                if record:
                    monitor.recogniser.teach(name, [monitor.recogniser.signature_of(record.id)])
            for name, make in [*STRANGERS.items()] * TESTS_PER_ROUND * (shots in named):
                record = hear(monitor, make(SIGNAL_SAMPLES, width, rng), width, rng)
                named[shots].append(record is not None and record.label == name)
        for modulation in MODULATIONS:
            sent = transmit(modulation, SIGNAL_SAMPLES, rng, bandwidth_hz=width * RATE_HZ)
            record = hear(monitor, sent.samples, sent.bandwidth_hz / RATE_HZ, rng)
            known_kept.append(record is not None and record.modulation == modulation)
            known_mislabelled.append(record is not None and record.label in STRANGERS)

    result = {
        "snr_db": SNR_DB,
        "unknown": round(fmean(row[UNKNOWN] / row.total() for row in answers.values()), 3),
        "known_rightly_named": round(fmean(known_kept), 3),
        "known_given_a_taught_name": round(fmean(known_mislabelled), 3),
        "named_after_examples": {shots: round(fmean(hits), 3) for shots, hits in named.items()},
        "answers": {name: dict(row.most_common()) for name, row in answers.items()},
    }
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
