"""What a modulator returns, and the signal arithmetic that modulators and the channel share.

Frequencies are in cycles per sample and times in samples. Filters are circular; the simulator
crops their wrapped ends away.
"""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import torch
from torch import Tensor

from dycocl.simulation.draw import Draw


class Waveform(NamedTuple):
    samples: Tensor  # complex64 [rows, length], centred on 0 Hz, of unit power while on
    bandwidth: Tensor  # [rows, 1], nominal; the band in which the SNR is defined


Modulator = Callable[[Draw], Waveform]


def join(waveforms: Iterable[Waveform]) -> Waveform:
    return Waveform(*(torch.cat(parts) for parts in zip(*waveforms, strict=True)))


def in_groups(draw: Draw, modulator: Modulator) -> Waveform:
    """Modulate a few rows at a time, for modulators whose rows must share a transform size."""
    rows = max(8, draw.rows // 12)
    sizes = (min(rows, draw.rows - start) for start in range(0, draw.rows, rows))
    return join(modulator(draw.with_rows(size)) for size in sizes)


def phasor(cycles: Tensor) -> Tensor:
    angle = math.tau * cycles
    return torch.complex(angle.cos(), angle.sin())


def oscillate(frequency: Tensor) -> Tensor:
    """The unit phasor that follows an instantaneous frequency [rows, length]."""
    return phasor(frequency.cumsum(-1))


def mean_power(samples: Tensor) -> Tensor:
    parts = torch.view_as_real(samples).flatten(1) if samples.is_complex() else samples
    return parts.square().sum(-1, keepdim=True) / samples.shape[-1]


def normalised(samples: Tensor) -> Tensor:
    return samples * (mean_power(samples) + 1e-12).rsqrt()


def filtered(samples: Tensor, response: Tensor) -> Tensor:
    """Apply a response given at every DFT bin. Real samples need a symmetric one, and stay real."""
    if samples.is_complex():
        return torch.fft.ifft(torch.fft.fft(samples) * response)
    spectrum = torch.fft.rfft(samples)
    return torch.fft.irfft(spectrum * response[..., : spectrum.shape[-1]], samples.shape[-1])


def gaussian_response(frequency: Tensor, cutoff: Tensor) -> Tensor:
    """3 dB down at `cutoff`."""
    # The clamp keeps denormal numbers, which are slow, out of everything downstream.
    return torch.exp((-math.log(2) / 2 * (frequency / cutoff).square()).clamp_min(-20))


def raised_cosine_response(frequency: Tensor, width: Tensor | float, roll_off: Tensor) -> Tensor:
    """Half way down at ±`width` / 2, and zero beyond 1 + `roll_off` times that."""
    return root_raised_cosine_response(frequency, width, roll_off).square()


def root_raised_cosine_response(
    frequency: Tensor, width: Tensor | float, roll_off: Tensor
) -> Tensor:
    across_edge = (frequency.abs() / width - 0.5) / roll_off + 0.5
    return torch.sin(math.pi / 2 * (1 - across_edge.clamp(0, 1)))


def hold(values: Tensor, position: Tensor) -> Tensor:
    """Each of `values` [rows, K] held for one unit of `position` [rows, length + 1].

    A sample is the mean over its interval, so edges between samples keep their true timing.
    """
    index = position.long()
    area = (values.cumsum(-1) - values).gather(-1, index)
    area = area + values.gather(-1, index) * (position - index)
    return area.diff() / position.diff()
