"""Wideband waveforms: OFDM and chirp spread spectrum."""

import torch
from torch import Tensor

from dycocl.simulation.draw import Draw
from dycocl.simulation.linear import psk_symbols, qam_symbols
from dycocl.simulation.waveform import Waveform, in_groups, normalised, oscillate, phasor

FEWEST_SUBCARRIERS = 10


def ofdm(draw: Draw) -> Waveform:
    """Only symbols short enough to show their prefix within a frame; longer ones are noise-like."""
    return in_groups(draw, _ofdm_group)


def _ofdm_group(draw: Draw) -> Waveform:
    group = draw.with_rows(1)
    size = round(group.log_uniform(max(24, draw.length / 22), draw.length / 3).item())
    prefix = max(2, round(size * group.choice((1 / 4, 1 / 4, 1 / 4, 1 / 8, 1 / 8, 1 / 14)).item()))
    count = draw.length // (size + prefix) + 2
    bandwidth = draw.sometimes(0.7, draw.uniform(0.15, 0.5), draw.uniform(0.5, 0.9))
    bandwidth = bandwidth.clamp_min(FEWEST_SUBCARRIERS / size)
    grid = _resource_grid(draw, count, size, bandwidth)
    samples = with_cyclic_prefix(grid, prefix)
    start = int(group.integers(size + prefix).item())
    return Waveform(normalised(samples[:, start : start + draw.length]), bandwidth)


def with_cyclic_prefix(grid: Tensor, prefix: int) -> Tensor:
    """Subcarrier values [rows, symbols, size] to samples [rows, symbols * (prefix + size)]."""
    symbols = torch.fft.ifft(grid)
    return torch.cat((symbols[..., -prefix:], symbols), dim=-1).flatten(1)


def _resource_grid(draw: Draw, count: int, size: int, bandwidth: Tensor) -> Tensor:
    """Data, pilots, training symbols and idle blocks, [rows, count, size] in DFT order."""
    frequency = torch.fft.fftfreq(size, device=draw.device)
    subcarrier = (frequency * size).round().long()
    data = draw.sometimes(
        0.5, psk_symbols(4, draw, count * size), qam_symbols(4, draw, count * size) / 2.5**0.5
    )
    grid = draw.sometimes(0.15, data.real.sign() + 0j, data).unflatten(-1, (count, size))

    blocks = 6
    busy = draw.chance(draw.sometimes(0.2, draw.uniform(0.3, 0.9), 1.0), count * blocks)
    block = ((frequency / bandwidth + 0.5) * blocks).long().clamp(0, blocks - 1)
    grid = grid * busy.unflatten(-1, (count, blocks)).gather(-1, block[:, None].expand_as(grid))

    is_pilot = draw.chance(0.5) & (subcarrier % (6 + draw.integers(10)) == 3)
    grid = torch.where(is_pilot[:, None], draw.sign(size)[:, None] + 0j, grid)
    # As in Wi-Fi: two symbols on every fourth subcarrier, then one symbol twice.
    first = draw.sometimes(0.3, draw.integers(count), count)
    symbol = (torch.arange(count, device=draw.device) - first)[..., None]
    # A quadratic phase keeps the training symbols' envelope nearly flat.
    cycles = subcarrier.square() / (2 * size * bandwidth) + 0.1 * draw.normal(size)
    training = phasor(cycles)[:, None]
    grid = torch.where((symbol >= 0) & (symbol < 4), training, grid)
    short_training = 2 * training * (subcarrier % 4 == 0)
    grid = torch.where((symbol >= 0) & (symbol < 2), short_training, grid)
    grid = grid * ((symbol != -1) | (first == count)[..., None])  # the pause before a packet

    used = (frequency.abs() <= bandwidth / 2) & ((subcarrier != 0) | draw.chance(0.3))
    return grid * used[:, None]


def css(draw: Draw) -> Waveform:
    """LoRa's chirps: a sweep across the band, restarted at a random frequency by each symbol."""
    bandwidth = draw.sometimes(0.8, draw.uniform(0.12, 0.5), draw.log_uniform(0.06, 0.95))
    largest_factor = min(12, draw.length.bit_length() + 1)
    chips = 2.0 ** (5 + draw.integers(largest_factor - 4))
    position = draw.time * bandwidth / chips + draw.uniform(0, 1)  # in symbols
    count = int(position.max().item()) + 1
    start = draw.uniform(0, 1, count) * draw.chance(0.75)  # a preamble's chirps are unshifted
    sweep = (position + start.gather(-1, position.long())).frac() - 0.5
    return Waveform(oscillate(draw.sign() * bandwidth * sweep), bandwidth)
