"""What the band monitor claims in an empty band: 8-bit noise with a sloping floor and DC."""

import argparse
import json
from collections import Counter

import numpy as np

from dycocl.recognition.band_monitor import BandMonitor
from dycocl.tuning import Tuning

RATE_HZ = 2_400_000
PIECE = RATE_HZ // 10
TILT = 0.4j  # of a two-tap filter: the floor varies by 7 dB across the band
NOISE_STEPS = 3.0  # of the ADC, RMS, in I and in Q
DC_STEPS = 2.3 - 1.4j


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600, help="of samples (default: 600)")
    seconds = parser.parse_args().seconds
    rng, monitor = np.random.default_rng(0), BandMonitor(Tuning(RATE_HZ))
    records, last = [], np.zeros(1, np.complex64)
    for _ in range(seconds * RATE_HZ // PIECE):
        white = rng.standard_normal(2 * PIECE, np.float32).view(np.complex64)
        tilted, last = white + np.complex64(TILT) * np.concatenate((last, white[:-1])), white[-1:]
        steps = (NOISE_STEPS * tilted + np.complex64(DC_STEPS)).view(np.float32).round()
        records += monitor.process((steps / 128).view(np.complex64))
    found = Counter(record.modulation for record in records + monitor.flush())
    print(json.dumps({"seconds": seconds, "sample_rate_hz": RATE_HZ, "records": found}))


if __name__ == "__main__":
    main()
