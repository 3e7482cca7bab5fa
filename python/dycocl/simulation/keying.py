"""Two-level line codes, as remote controls, sensors and Morse keys send them."""

from enum import IntEnum

import torch
from torch import Tensor

from dycocl.simulation.draw import Draw


class Code(IntEnum):
    NRZ = 0
    MANCHESTER = 1
    PWM = 2
    PPM = 3
    MORSE = 4


def line_code(draw: Draw, code: Tensor, unit: Tensor) -> tuple[Tensor, Tensor]:
    """Key each row with its `code`, whose shortest run lasts `unit` samples.

    Returns the key in [0, 1] and the number of the pulse in progress, both [rows, length].
    """
    runs = _run_lengths(draw, code, 2 * int(draw.length / unit.min().item() / 2) + 8)
    # Start at a random time within the first runs, so that a frame may open on a mark or a space.
    edges = (runs.cumsum(-1) - draw.uniform(0, runs[:, :4].sum(-1, keepdim=True))) * unit
    edges = edges.clamp(0, draw.length)
    step = 1 - 2.0 * (torch.arange(1, runs.shape[-1] + 1, device=draw.device) % 2)
    # An edge between two samples is shared by them, which keeps its timing.
    index, late = edges.long(), edges.frac()
    steps = torch.zeros(draw.rows, draw.length + 2, device=draw.device)
    steps.scatter_add_(-1, index, step * (1 - late)).scatter_add_(-1, index + 1, step * late)
    rises = torch.zeros_like(steps).scatter_add_(-1, index, (step > 0).expand_as(late).float())
    return 1 + steps.cumsum(-1)[:, : draw.length], rises.cumsum(-1)[:, : draw.length].long()


def _run_lengths(draw: Draw, code: Tensor, count: int) -> Tensor:
    """Lengths in units [rows, count] of alternating marks and spaces, starting with a mark."""
    index = torch.arange(count, device=draw.device)
    is_space = index % 2 == 1
    coin = draw.uniform(0, 1, count)
    bit = coin[:, index // 2 * 2] < draw.uniform(0.15, 0.85)  # one for a mark and its space

    stay = draw.sometimes(0.25, draw.uniform(0.3, 0.8), 0.5)  # unwhitened data has longer runs
    nrz = 1 + (torch.log1p(-coin) / stay.log()).floor()
    manchester = 1.0 + (coin < draw.uniform(0.15, 0.6))
    pwm = torch.where(bit ^ is_space, draw.uniform(1.8, 3.5), 1.0)
    gap = draw.log_uniform(1, 8)
    ppm = torch.where(is_space, torch.where(bit, gap * draw.uniform(1.8, 4), gap), 1.0)
    morse = torch.where(coin < 0.4, 3.0, 1.0) + 4.0 * (is_space & (coin < 0.1))
    runs = torch.stack((nrz, manchester, pwm, ppm, morse))
    runs = runs[code.flatten(), torch.arange(draw.rows, device=draw.device)]

    preamble_start = draw.integers(24) * draw.chance(0.6)
    preamble_length = draw.sometimes(0.25, draw.log_uniform(6, 250))
    in_preamble = (index >= preamble_start) & (index < preamble_start + preamble_length)
    runs = torch.where(in_preamble, 1.0, runs)
    # Sync marks, and the gaps between repeats of a packet.
    is_pause = draw.chance(draw.sometimes(0.3, draw.uniform(0, 0.04)), count)
    return torch.where(is_pause, (runs * draw.uniform(3, 20, count)).round(), runs)
