"""Keyed oscillators: the bare carrier, OOK and FSK, with the faults of cheap transmitters."""

import torch
from torch import Tensor

from dycocl.simulation.draw import Draw
from dycocl.simulation.keying import Code, line_code
from dycocl.simulation.waveform import (
    Waveform,
    filtered,
    gaussian_response,
    hold,
    oscillate,
    phasor,
    root_raised_cosine_response,
)

OOK_CODES = (Code.NRZ, Code.MANCHESTER, Code.PWM, Code.PPM) * 2 + (Code.MORSE, Code.NRZ)
FSK_CODES = (Code.NRZ,) * 8 + (Code.MANCHESTER, Code.PWM)
WIDEST_FSK = 0.85  # cycles per sample between the outer tones


def carrier(draw: Draw) -> Waveform:
    samples = torch.ones(draw.rows, draw.length, dtype=torch.complex64, device=draw.device)
    return Waveform(samples, draw.log_uniform(0.03, 0.5))


def ook(draw: Draw) -> Waveform:
    slowest = min(140, draw.length / 4)
    unit = draw.sometimes(0.8, draw.log_uniform(3, 0.5 * slowest), draw.log_uniform(1.5, slowest))
    key, pulse = line_code(draw, draw.choice(OOK_CODES), unit)
    pulses = int(pulse.max().item()) + 1

    # The oscillator settles after each turn-on: its level droops or grows, and it chirps.
    settling = key - _lagged(draw, key, unit * draw.log_uniform(0.05, 3))
    chirp = draw.sometimes(0.45, draw.sign() * draw.log_uniform(0.003, 0.35))
    level = key * (1 + draw.sometimes(0.4, draw.uniform(-0.6, 0.5)) * settling)
    level = level * (1 + draw.sometimes(0.2, draw.uniform(0, 0.12)) * draw.wander(12))
    edge_cutoff = (draw.log_uniform(0.4, 20) / unit).clamp_max(2)
    # A receiver that takes about one sample a pulse shares each between two of them.
    late_share = draw.sometimes(0.4, draw.uniform(0, 0.5)) * (unit < 5)
    straddling = 1 - late_share + late_share * phasor(-draw.frequency * unit)
    level = filtered(level, gaussian_response(draw.frequency, edge_cutoff) * straddling)
    # Binary ASK, or an oscillator that leaks while off.
    floor = draw.sometimes(0.2, draw.uniform(0, 0.65))
    restart = draw.sometimes(0.5, draw.uniform(0, 1, pulses)) * (floor == 0)
    drift = draw.sometimes(0.15, draw.log_uniform(0.005, 0.06)) * draw.wander(3)
    cycles = (chirp * key * settling + drift).cumsum(-1) + restart.gather(-1, pulse)

    bandwidth = draw.log_uniform(1.2, 14) / unit + chirp.abs()
    return Waveform((floor + (1 - floor) * level) * phasor(cycles), bandwidth.clamp(0.04, 0.9))


def fsk2(draw: Draw) -> Waveform:
    """From GMSK, whose tones overlap, to sensors whose tones are many symbol rates apart."""
    wide = draw.chance(0.42)
    index = draw.sometimes(0.35, draw.uniform(0.48, 0.52), draw.log_uniform(0.25, 3.5))
    unit = draw.sometimes(0.85, draw.log_uniform(2, 12), draw.log_uniform(2, draw.length / 16))
    wide_unit = draw.log_uniform(5, min(220, draw.length / 4))
    wide_shift = draw.sometimes(0.8, draw.uniform(0.08, 0.42), draw.log_uniform(0.03, WIDEST_FSK))
    unit = torch.where(wide, wide_unit, unit)
    shift = torch.where(wide, wide_shift.maximum(0.7 / unit), index / unit)
    shift = shift.clamp_max(WIDEST_FSK)

    key, _ = line_code(draw, draw.choice(FSK_CODES), unit)
    bt_product = draw.sometimes(0.7, draw.uniform(0.25, 0.55), draw.log_uniform(0.7, 8))
    bt_product = torch.where(wide, draw.log_uniform(0.3, 40), bt_product)
    tone = filtered(draw.sign() * (key - 0.5), gaussian_response(draw.frequency, bt_product / unit))
    # A synthesiser's loop overshoots each step, or creeps up to it.
    settling = tone - _lagged(draw, tone, unit * draw.log_uniform(0.03, 1))
    tone = tone + draw.sometimes(0.3, draw.uniform(-0.4, 0.35)) * wide * settling
    return _frequency_keyed(draw, tone, shift, unit)


def fsk4(draw: Draw) -> Waveform:
    """Half are shaped and narrow, as C4FM and DMR are; half have distinct tones."""
    narrow = draw.chance(0.5)
    index = torch.where(narrow, draw.uniform(0.22, 0.4), draw.log_uniform(0.33, 4))
    width = draw.sometimes(0.85, draw.uniform(0.12, 0.5), draw.log_uniform(0.05, 0.7))
    unit = ((3 * index + 0.6) / width).clamp(2.2, draw.length / 12)
    steps = tone_steps(draw, 4, unit)
    symbol_rates = draw.frequency * unit
    nyquist = root_raised_cosine_response(symbol_rates, 1.0, draw.uniform(0.15, 0.5))
    nyquist = draw.sometimes(0.4, nyquist.square(), nyquist)
    # DMR drives its filter with impulses; C4FM's inverse sinc comes to the same for held symbols.
    nyquist = nyquist / symbol_rates.sinc().clamp_min(0.2) ** draw.chance(0.6)
    smooth = gaussian_response(symbol_rates, draw.log_uniform(0.4, 8))
    tone = filtered(steps, torch.where(narrow & draw.chance(0.8), nyquist, smooth))
    return _frequency_keyed(draw, tone, (3 * index / unit).clamp_max(WIDEST_FSK), unit)


def other_fsk(draw: Draw) -> Waveform:
    """Tone counts that no shipped class has."""
    order = draw.choice((3, 5, 6, 7, 10, 12, 24))
    shift = draw.uniform(0.12, 0.6)
    unit = (draw.log_uniform(0.6, 2) * (order - 1) / shift).clamp_max(draw.length / 16)
    smooth = gaussian_response(draw.frequency * unit, draw.log_uniform(0.7, 8))
    return _frequency_keyed(draw, filtered(tone_steps(draw, order, unit), smooth), shift, unit)


def tone_steps(draw: Draw, order: int | Tensor, unit: Tensor) -> Tensor:
    """Random symbols of `order` levels in ±1/2, each `unit` samples long, [rows, length]."""
    count = int(draw.length / unit.min().item()) + 3
    levels = draw.integers(order, count) / (order - 1) - 0.5
    # Sync words use the outer tones alone.
    sync_start = draw.uniform(0, draw.length / unit)
    since_sync = torch.arange(count, device=draw.device) - sync_start
    sync_length = draw.sometimes(0.25, draw.uniform(0, 0.3 * draw.length / unit))
    levels = torch.where((since_sync > 0) & (since_sync < sync_length), levels.sign() / 2, levels)
    time = torch.arange(draw.length + 1, device=draw.device)
    return hold(levels, time / unit + draw.uniform(0, 1))


def _frequency_keyed(draw: Draw, tone: Tensor, shift: Tensor, unit: Tensor) -> Waveform:
    """`tone` is ±1/2 on the outer tones, which are `shift` apart."""
    unequal_tones = 1 + draw.sometimes(0.3, draw.uniform(-0.6, 0.6)) * (shift * unit > 1) * tone
    return Waveform(unequal_tones * oscillate(shift * tone), (shift + 0.8 / unit).clamp_max(1))


def _lagged(draw: Draw, series: Tensor, time_constant: Tensor) -> Tensor:
    """A one-pole low-pass filter."""
    pole = torch.exp(-1 / time_constant)
    return filtered(series, (1 - pole) / (1 - pole * phasor(-draw.frequency)))
