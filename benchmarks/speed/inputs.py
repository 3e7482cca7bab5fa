"""What the benchmarks are run on. Nothing here needs GNU Radio."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from dycocl.model.config import paper
from dycocl.model.file import Description, Model, save_model
from dycocl.simulation.draw import Draw
from dycocl.simulation.simulator import CLASSES, TRANSMITTERS, Simulator
from dycocl.spectrum import resample
from speed.plan import BANDS, RATE_HZ, SHORT_S, Band

Samples = NDArray[np.complex64]

MODULATIONS = ("OOK", "2FSK", "4FSK", "BPSK", "QPSK", "8PSK", "16QAM", "OFDM", "FM", "AM")
DRAWN_SAMPLES = 1 << 14
SNR_DB = (12, 30)


def write_inputs(folder: Path, seconds: float, seed: int) -> dict[str, float]:
    """Raw files at `RATE_HZ`, and an untrained model of the one size that is not shipped."""
    count = round(seconds * RATE_HZ)
    frames, labels = Simulator(1024, SNR_DB)(2048, torch.Generator().manual_seed(seed))
    frames[labels.argsort()].numpy().tofile(folder / "channel.cf32")
    for name, band in BANDS.items():
        samples = band_samples(band, count, seed)
        samples.tofile(folder / f"{name}.cf32")
        samples[: round(SHORT_S * RATE_HZ)].tofile(folder / f"{name}-short.cf32")
    description = Description(network=paper(1024), classes=CLASSES)
    save_model(Model.untrained(description), folder / "paper-1024")
    return {}


def band_samples(band: Band, count: int, seed: int) -> Samples:
    """Noise, and evenly spaced channels that each keep one width, modulation and level."""
    random, generator = np.random.default_rng(seed), torch.Generator().manual_seed(seed)
    samples = random.standard_normal((count, 2), np.float32).view(np.complex64)[:, 0] / 2**0.5
    widths = random.uniform(0.5, 1.5, band.channels)
    widths *= band.occupied / band.duty / widths.sum()
    centres = (np.arange(band.channels) + 0.6) / band.channels * 0.9 - 0.45
    length = min(count, round(band.burst_s * RATE_HZ))
    period = round(length / band.duty)
    for width, centre in zip(widths, centres, strict=True):
        burst = _waveform(random.choice(MODULATIONS), width, length, generator)
        burst = burst * np.exp(2j * np.pi * centre * np.arange(length)).astype(np.complex64)
        burst *= (width * 10 ** (random.uniform(*SNR_DB) / 10)) ** 0.5
        for start in range(random.integers(period - length + 1), count, period):
            samples[start : start + length] += burst[: count - start]
    return samples / 100


def _waveform(modulation: str, width: float, length: int, generator: torch.Generator) -> Samples:
    """Of unit power, and `width` cycles per sample wide."""
    drawn = TRANSMITTERS[modulation].modulator(Draw(generator, 1, DRAWN_SAMPLES))
    ratio = drawn.bandwidth.item() / width
    source = np.resize(drawn.samples[0].numpy(), int(1.02 * length / ratio) + 64)
    return np.resize(resample(source, ratio), length)
