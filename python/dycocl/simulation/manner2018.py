"""24 classes in frames of 1024 samples, in the manner of DeepSig's RML2018.01A.

Its generator was never published, so this is no replica; docs/datasets.md lists the choices made.
"""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from dycocl.simulation import audio
from dycocl.simulation.channel import add_noise
from dycocl.simulation.draw import Draw
from dycocl.simulation.linear import shape_pulses
from dycocl.simulation.waveform import filtered, gaussian_response, normalised, oscillate, phasor

FRAME_LENGTH = 1024
SNRS_DB = tuple(range(-20, 31, 2))

SAMPLES_PER_SYMBOL = 8
ROLL_OFFS = (0.1, 0.4)
GMSK_BT = 0.35
AUDIO_TOPS = (0.03, 0.08)  # the highest audio frequency, in cycles per sample
AM_DEPTH = 0.35  # RMS, relative to the carrier
FM_DEVIATION = 0.5  # RMS, relative to the highest audio frequency

LATEST_START = 16  # samples
PATHS = 4
DELAY_SPREADS = (0.0, 0.5, 1.0, 2.0)  # samples
CLOCK_ERROR = 1e-4  # standard deviation, as a share of the sample rate
CARRIER_ERROR = 1e-4  # standard deviation, in cycles per sample

MARGIN = 64  # samples either side of a frame, in which the circular filters wrap round
ROWS_AT_ONCE = 1024  # bounds the working memory


def _levels(count: int) -> Tensor:
    return torch.arange(count) + 0j


def _rings(*rings: tuple[int, float]) -> Tensor:
    """Each ring is a number of points and a radius."""
    return torch.cat([radius * phasor((torch.arange(n) + 0.5) / n) for n, radius in rings])


def _grid(side: int, corner: int = 0) -> Tensor:
    """A square, or a cross if `corner` by `corner` points are cut from each corner."""
    axis = torch.arange(side) - (side - 1) / 2
    points = torch.cartesian_prod(axis, axis)
    return torch.view_as_complex(points[points.abs().amin(1) < side / 2 - corner])


CONSTELLATIONS = {
    "OOK": _levels(2),
    "4ASK": _levels(4),
    "8ASK": _levels(8),
    "BPSK": _rings((2, 1)),
    "QPSK": _rings((4, 1)),
    "8PSK": _rings((8, 1)),
    "16PSK": _rings((16, 1)),
    "32PSK": _rings((32, 1)),
    "16APSK": _rings((4, 1), (12, 2.85)),
    "32APSK": _rings((4, 1), (12, 2.84), (16, 5.27)),
    "64APSK": _rings((4, 1), (12, 2.4), (20, 4.3), (28, 7)),
    "128APSK": _rings((8, 1), (16, 2), (24, 3), (32, 4), (48, 5)),
    "16QAM": _grid(4),
    "32QAM": _grid(6, corner=1),
    "64QAM": _grid(8),
    "128QAM": _grid(12, corner=2),
    "256QAM": _grid(16),
}


def _linear(points: Tensor, draw: Draw, staggered: bool = False) -> Tensor:
    chosen = draw.integers(len(points), draw.length // SAMPLES_PER_SYMBOL)
    roll_off = draw.uniform(*ROLL_OFFS)
    root_raised_cosine = torch.zeros_like(roll_off)
    symbols = points.to(draw.device)[chosen]
    return shape_pulses(draw, symbols, roll_off, root_raised_cosine, staggered)


def _gmsk(draw: Draw) -> Tensor:
    bits = draw.sign(draw.length // SAMPLES_PER_SYMBOL).repeat_interleave(SAMPLES_PER_SYMBOL, -1)
    response = gaussian_response(draw.frequency, bits.new_tensor(GMSK_BT / SAMPLES_PER_SYMBOL))
    return oscillate(filtered(bits, response) / (4 * SAMPLES_PER_SYMBOL))  # a quarter turn a bit


def _programme(draw: Draw, top: Tensor) -> Tensor:
    return draw.sometimes(0.5, audio.speech(draw, top), audio.music(draw, top))


def _am(draw: Draw, carrier: float, upper_only: bool) -> Tensor:
    sidebands = _programme(draw, draw.uniform(*AUDIO_TOPS)) + 0j
    if upper_only:
        sidebands = normalised(filtered(sidebands, draw.frequency > 0))
    return carrier + AM_DEPTH * sidebands


def _fm(draw: Draw) -> Tensor:
    top = draw.uniform(*AUDIO_TOPS)
    return oscillate(FM_DEVIATION * top * _programme(draw, top))


# In the order of the official file's label columns, which its classes.txt gets wrong.
TRANSMITTERS: dict[str, Callable[[Draw], Tensor]] = {
    **{name: partial(_linear, points) for name, points in CONSTELLATIONS.items()},
    "AM-SSB-WC": partial(_am, carrier=1, upper_only=True),
    "AM-SSB-SC": partial(_am, carrier=0, upper_only=True),
    "AM-DSB-WC": partial(_am, carrier=1, upper_only=False),
    "AM-DSB-SC": partial(_am, carrier=0, upper_only=False),
    "FM": _fm,
    "GMSK": _gmsk,
    "OQPSK": partial(_linear, CONSTELLATIONS["QPSK"], staggered=True),
}
CLASSES = tuple(TRANSMITTERS)


def generate(labels: Tensor, snr_db: Tensor, generator: torch.Generator) -> Tensor:
    """Frames of unit power, complex64 [N, 1024], on the generator's device.

    `labels` [N] index `CLASSES`. `snr_db` [N] is the power of each frame's signal, as it arrives,
    over that of the noise in the whole band.
    """
    labels, snr_db = labels.to(generator.device), snr_db.to(generator.device, torch.float32)
    frames = torch.empty(len(labels), FRAME_LENGTH, dtype=torch.complex64, device=labels.device)
    for label in labels.unique().tolist():
        for rows in (labels == label).nonzero().flatten().split(ROWS_AT_ONCE):
            padded = Draw(generator, len(rows), FRAME_LENGTH + 2 * MARGIN)
            arriving = propagate(padded, TRANSMITTERS[CLASSES[label]](padded))
            signal = normalised(arriving[:, MARGIN:-MARGIN])
            noise_power = 10 ** (-snr_db[rows, None] / 10)
            cropped = Draw(generator, len(rows), FRAME_LENGTH)
            frames[rows] = normalised(add_noise(cropped, signal, noise_power))
    return frames


def propagate(draw: Draw, sent: Tensor) -> Tensor:
    """Multipath, then the receiver's errors of timing, clock and carrier, [rows, length]."""
    start, spread = draw.uniform(0, LATEST_START), draw.choice(DELAY_SPREADS)
    response = torch.zeros_like(sent)
    for _ in range(PATHS):
        delay = start + spread * draw.normal(1, torch.complex64).abs()
        # A complex Gaussian gain, so the carrier's phase is uniform too.
        response += draw.normal(1, torch.complex64) * phasor(-delay * draw.frequency)
    spectrum = torch.fft.fft(sent) * response
    # The clock slips by a small fraction of a sample in a frame, so the slope is enough.
    slip = CLOCK_ERROR * draw.normal(1) * (draw.time - draw.length / 2)
    slope = torch.fft.ifft(spectrum * (2j * torch.pi * draw.frequency))
    resampled = torch.fft.ifft(spectrum) + slip * slope
    return resampled * phasor(CARRIER_ERROR * draw.normal(1) * draw.time)
