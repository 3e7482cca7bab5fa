"""A replica of RadioML 2016.10a, with its defects: a label is not an SNR, and AM-SSB is noise.

The original cuts frames from runs that all start with the same slow fade and the same audio. Here
each frame draws its place in such a run, and is made alone.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from dycocl.simulation.draw import Draw
from dycocl.simulation.linear import psk_symbols, qam_symbols, shape_pulses
from dycocl.simulation.waveform import filtered, gaussian_response, oscillate, phasor

FRAME_LENGTH = 128
SNRS_DB = tuple(range(-20, 20, 2))  # labels: the noise's amplitude is 10 ** (-label / 10)
SAMPLES_PER_SYMBOL = 8
DRAWN_LENGTH = 192  # filters are circular, so the frame comes from the middle
SYMBOLS = DRAWN_LENGTH // SAMPLES_PER_SYMBOL
ROLL_OFF = 0.35

PATH_DELAYS = (0.0, 0.9, 1.7)  # samples
PATH_GAINS = (1.0, 0.8, 0.3)
PATH_PHASE_SPREAD = 0.17  # cycles: in the one fade that the original has, the paths add up
FIRST_GAIN_DB, PEAK_GAIN_DB, PEAK_SAMPLE = 3.2, 6.0, 35_000
FIRST_PHASE = -84 / 360  # cycles
CARRIER_STEP = 0.01 / 200e3  # cycles per sample: the deviation of one step in the carrier's walk

SILENT_SHARE = 0.56  # of the audio, before a chord is struck and dies away
CHORD_DECAY = 6.0  # nepers over the whole run
CHORD_PITCH = (0.009, 0.015)  # cycles per sample
LOUDEST_AM_DEPTH = 0.035  # RMS
LOUDEST_FM_DEVIATION = 0.014  # RMS, cycles per sample

Modulator = Callable[[Draw, Tensor], Tensor]  # from the share of the run gone by, [rows, 1]


def _linear(symbols_of: Callable[[Draw, int], Tensor], power: float) -> Modulator:
    def modulate(draw: Draw, _: Tensor) -> Tensor:
        zero = torch.zeros(1, 1, device=draw.device)
        return math.sqrt(power) * shape_pulses(
            draw, symbols_of(draw, SYMBOLS), zero + ROLL_OFF, pulse=zero
        )

    return modulate


def _from_plus_one(order: int, draw: Draw, count: int) -> Tensor:
    return phasor(draw.integers(order, count) / order)


def _pam4(draw: Draw, count: int) -> Tensor:
    return draw.integers(4, count) - 1.5 + 0j


def _fsk(deviation: float, bandwidth_time: float, draw: Draw, _: Tensor) -> Tensor:
    """`deviation` is in cycles per sample."""
    bits = draw.sign(SYMBOLS).repeat_interleave(SAMPLES_PER_SYMBOL, -1)
    cutoff = bits.new_tensor(bandwidth_time / SAMPLES_PER_SYMBOL)
    frequency = deviation * filtered(bits, gaussian_response(draw.frequency, cutoff))
    return oscillate(frequency) * phasor(draw.uniform(0, 1))


def _audio(draw: Draw, elapsed: Tensor) -> Tensor:
    """Of unit power at its loudest."""
    chord = torch.zeros(draw.rows, draw.length, device=draw.device)
    for _ in range(2):
        cycles = draw.uniform(*CHORD_PITCH) * draw.time
        for harmonic, level in enumerate((1.0, 0.2, 0.05), start=1):
            chord += level * torch.sin(math.tau * (harmonic * cycles + draw.uniform(0, 1)))
    return chord * (elapsed > SILENT_SHARE) * torch.exp(-CHORD_DECAY * (elapsed - SILENT_SHARE))


def _am(draw: Draw, elapsed: Tensor) -> Tensor:
    return 1 + LOUDEST_AM_DEPTH * _audio(draw, elapsed) + 0j


def _fm(draw: Draw, elapsed: Tensor) -> Tensor:
    audio = _audio(draw, elapsed)
    history = audio.std(-1, keepdim=True) * draw.uniform(-0.2, 0.2)
    return oscillate(LOUDEST_FM_DEVIATION * audio) * phasor(history)


def _nothing(draw: Draw, _: Tensor) -> Tensor:
    return torch.zeros(draw.rows, draw.length, dtype=torch.complex64, device=draw.device)


class Transmitter(NamedTuple):
    modulate: Modulator
    run_samples: int


# The constellations are not normalised, so a class's power is that of its grid of odd integers.
TRANSMITTERS = {
    "8PSK": Transmitter(_linear(partial(_from_plus_one, 8), power=1), 26_667),
    "AM-DSB": Transmitter(_am, 45_000),
    "AM-SSB": Transmitter(_nothing, 45_000),
    "BPSK": Transmitter(_linear(partial(_from_plus_one, 2), power=1), 80_000),
    "CPFSK": Transmitter(partial(_fsk, 0.25 / SAMPLES_PER_SYMBOL, math.inf), 80_000),
    "GFSK": Transmitter(partial(_fsk, 0.1 / math.tau, 0.35), 80_000),
    "PAM4": Transmitter(_linear(_pam4, power=5), 40_000),
    "QAM16": Transmitter(_linear(partial(qam_symbols, 4), power=10), 40_000),
    "QAM64": Transmitter(_linear(partial(qam_symbols, 8), power=42), 40_000),
    "QPSK": Transmitter(_linear(partial(psk_symbols, 4), power=1), 40_000),
    "WBFM": Transmitter(_fm, 50_000),
}
CLASSES = tuple(TRANSMITTERS)


def generate(labels: Tensor, snr_db: Tensor, generator: torch.Generator) -> Tensor:
    """Class indices [N] and SNR labels [N] to complex64 frames [N, 128] of summed magnitude 1."""
    draw = Draw(generator, len(labels), DRAWN_LENGTH)
    elapsed = draw.uniform(0, 1)
    sent = _nothing(draw, elapsed)
    for label, transmitter in enumerate(TRANSMITTERS.values()):
        rows = (labels == label).nonzero().flatten()
        if len(rows):
            sent[rows] = transmitter.modulate(draw.with_rows(len(rows)), elapsed[rows])
    runs = elapsed.new_tensor([transmitter.run_samples for transmitter in TRANSMITTERS.values()])
    received = _through_channel(draw, sent, elapsed * runs[labels, None])
    received += 10 ** (-snr_db[:, None] / 10) * draw.noise()
    first = (DRAWN_LENGTH - FRAME_LENGTH) // 2 + draw.integers(SAMPLES_PER_SYMBOL)
    frames = received.gather(1, first + torch.arange(FRAME_LENGTH, device=draw.device))
    return frames / frames.abs().sum(1, keepdim=True)


def _through_channel(draw: Draw, sent: Tensor, position: Tensor) -> Tensor:
    """`position` [rows, 1] is the frame's place in its run, in samples."""
    paths = len(PATH_DELAYS)
    taps = position.new_tensor(PATH_GAINS) * draw.uniform(0.2, 1.8, paths)
    taps = taps * phasor(draw.uniform(-PATH_PHASE_SPREAD, PATH_PHASE_SPREAD, paths))
    echoes = phasor(-position.new_tensor(PATH_DELAYS)[:, None] * draw.frequency)
    response = taps / taps.sum(1, keepdim=True) @ echoes
    gain_db = PEAK_GAIN_DB + (FIRST_GAIN_DB - PEAK_GAIN_DB) * (1 - position / PEAK_SAMPLE).square()
    drift = CARRIER_STEP * (position**3 / 3).sqrt() * draw.normal(1)  # a random walk's integral
    return filtered(sent, response) * 10 ** (gain_db / 20) * phasor(FIRST_PHASE + drift)
