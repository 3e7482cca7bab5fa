"""Linear modulations: amplitude and phase keying, and QAM."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from dycocl.simulation.draw import Draw
from dycocl.simulation.waveform import (
    Modulator,
    Waveform,
    in_groups,
    normalised,
    phasor,
    raised_cosine_response,
    root_raised_cosine_response,
)

SymbolSource = Callable[[Draw, int], Tensor]  # a count to complex symbols [rows, count]


def psk_symbols(order: int, draw: Draw, count: int) -> Tensor:
    return phasor((draw.integers(order, count) + 0.5) / order)


def bpsk_symbols(draw: Draw, count: int) -> Tensor:
    """Random, Manchester-coded, or with the long runs of unscrambled data."""
    bits = draw.sign(count)
    index = torch.arange(count, device=draw.device)
    manchester = bits[:, index // 2] * (1 - 2 * (index % 2))
    runs = (1 - 2.0 * draw.chance(draw.uniform(0.15, 0.85), count)).cumprod(-1)
    return draw.sometimes(0.06, manchester, draw.sometimes(0.15, runs, bits)) + 0j


def qpsk_symbols(draw: Draw, count: int) -> Tensor:
    """Plain, or turned by an eighth of a cycle each symbol (pi/4-DQPSK)."""
    turns = draw.chance(0.2) * torch.arange(count, device=draw.device) / 8
    return psk_symbols(4, draw, count) * phasor(turns)


def qam_symbols(side: int, draw: Draw, count: int) -> Tensor:
    levels = draw.integers(side, 2 * count) - (side - 1) / 2
    return torch.view_as_complex(levels.unflatten(-1, (count, 2)))


def ask4_symbols(draw: Draw, count: int) -> Tensor:
    """Four levels: from zero, from a pedestal, or either side of zero (PAM4)."""
    return draw.integers(4, count) + draw.choice((0.0, 0.0, 0.5, 1.0, -1.5, -1.5)) + 0j


def shape_pulses(
    draw: Draw, symbols: Tensor, roll_off: Tensor, pulse: Tensor, staggered: bool = False
) -> Tensor:
    """Spread symbols [rows, K] over the whole length, the first centred on sample 0.

    `pulse` [rows, 1] is 0 for a root raised cosine, 1 for a raised cosine, 2 for a rectangle.
    `staggered` delays Q by half a symbol.
    """
    count = symbols.shape[-1]
    bins = (draw.frequency * draw.length).round().long()
    frequency = bins / count  # in symbol rates
    spectrum = torch.fft.fft(symbols.real if staggered else symbols)[:, bins % count]
    if staggered:
        spectrum += 1j * torch.fft.fft(symbols.imag)[:, bins % count] * phasor(-frequency / 2)
    response = root_raised_cosine_response(frequency, 1.0, roll_off)
    response = torch.where(pulse == 1, response.square(), response)
    transmit_filter = raised_cosine_response(frequency, draw.log_uniform(1.6, 16), roll_off)
    response = torch.where(pulse == 2, frequency.sinc() * transmit_filter, response)
    return normalised(torch.fft.ifft(spectrum * response))


def _modulate(source: SymbolSource, staggered: bool, draw: Draw) -> Waveform:
    group = draw.with_rows(1)
    slowest = min(40, draw.length / 10)
    samples_per_symbol = group.sometimes(
        0.85, group.log_uniform(2, 11), group.log_uniform(1.6, slowest)
    )
    count = round(draw.length / samples_per_symbol.item())
    symbols = _with_preamble(draw, source(draw, count))
    roll_off = draw.sometimes(0.6, draw.uniform(0.2, 0.5), draw.uniform(0.1, 1.0))
    pulse = draw.choice((0,) * 15 + (1,) * 2 + (2,) * 3)
    # A whole number of symbols fills the length, so their timing comes from this delay.
    delay = draw.integers(draw.length).flatten()[0].item()
    samples = shape_pulses(draw, symbols, roll_off, pulse, staggered).roll(int(delay), -1)
    width = torch.where(pulse == 2, 2.0, 1 + roll_off)
    return Waveform(samples, (width * count / draw.length).clamp_max(1))


def _with_preamble(draw: Draw, symbols: Tensor) -> Tensor:
    """Start some rows with a short pattern, repeated."""
    index = torch.arange(symbols.shape[-1], device=draw.device)
    repeated = symbols.gather(-1, index % draw.choice((2, 4, 8)))
    preamble_length = draw.sometimes(0.12, draw.uniform(0, 0.35 * symbols.shape[-1]))
    return torch.where(index < preamble_length, repeated, symbols)


def linear_modulator(source: SymbolSource, staggered: bool = False) -> Modulator:
    return partial(in_groups, modulator=partial(_modulate, source, staggered))


ask4 = linear_modulator(ask4_symbols)
bpsk = linear_modulator(bpsk_symbols)
qpsk = linear_modulator(qpsk_symbols)
psk8 = linear_modulator(partial(psk_symbols, 8))
oqpsk = linear_modulator(partial(psk_symbols, 4), staggered=True)
qam16 = linear_modulator(partial(qam_symbols, 4))
qam64 = linear_modulator(partial(qam_symbols, 8))
