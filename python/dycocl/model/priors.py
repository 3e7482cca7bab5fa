"""The paper's two physical priors (its Appendix C), and the scale that every frame is put on."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

EPSILON = 1e-8
# A series that varies by less than this is rounding error, which min-max scaling would magnify.
FLAT_RANGE = 1e-3


def power(samples: Tensor) -> Tensor:
    """Squared magnitude of complex values; several times faster than `abs`."""
    parts = torch.view_as_real(samples)
    return torch.add(*(parts * parts).unbind(-1))


def unit_power(frames: Tensor) -> Tensor:
    """Scale each complex frame [B, L] to a mean power of 1. A frame of zeros stays zero."""
    parts = torch.view_as_real(frames).flatten(1)
    # Dividing by the peak first keeps the squares within float32 at any gain.
    peak = parts.detach().abs().amax(1, keepdim=True)
    parts = parts / peak.clamp_min(torch.finfo(parts.dtype).tiny)
    norm = torch.linalg.vector_norm(parts, dim=1, keepdim=True).clamp_min(EPSILON)
    return torch.view_as_complex((parts * (frames.shape[1] ** 0.5 / norm)).unflatten(1, (-1, 2)))


def min_max(series: Tensor) -> Tensor:
    """Scale the last axis to [0, 1]; a constant series becomes 0."""
    low, high = series.amin(-1, keepdim=True), series.amax(-1, keepdim=True)
    return (series - low) / (high - low).clamp_min(FLAT_RANGE)


def cycle_spectrum(frames: Tensor) -> Tensor:
    """P4: the magnitude spectrum of x⁴ over its peak, [B, L] in DFT order (Eqs. 42-43)."""
    squared = frames * frames
    magnitude = power(torch.fft.fft(squared * squared)).sqrt()
    return magnitude / (magnitude.amax(-1, keepdim=True) + EPSILON)


def regularised_envelope(frames: Tensor) -> Tensor:
    """E_reg, [B, L] in [0, 1] (Eqs. 44-46).

    The paper divides the envelope by its spectral peak, one positive number a frame, and then
    normalises. That cancels the peak, so it is not computed.
    """
    return min_max(power(frames).sqrt())


def physical_priors(frames: Tensor) -> Tensor:
    """Unit-power complex frames [B, L] to P4 and E_reg, float32 [B, 2, L], without gradient."""
    frames = frames.detach()
    return torch.stack((cycle_spectrum(frames), regularised_envelope(frames)), dim=1)


def in_parts(priors: Tensor, count: int) -> Tensor:
    """[B, P, L] to [B, P, count, L / count]. Exporting `unflatten` would fix the batch's size."""
    return priors.reshape(-1, priors.shape[1], count, priors.shape[2] // count)


def gramian_fields(priors: Tensor, size: int) -> Tensor:
    """Priors [B, P, L] to their summation and difference fields, [B, 2P, size, size] (Eq. 47)."""
    cosine = 2 * min_max(in_parts(priors, size).mean(-1)) - 1
    # Sum and difference formulas avoid arccos, whose slope is infinite at the ±1 that scaling hits.
    sine = (1 - cosine.square()).clamp_min(0).sqrt()
    cos_row, sin_row = cosine.unsqueeze(-1), sine.unsqueeze(-1)
    cos_column, sin_column = cosine.unsqueeze(-2), sine.unsqueeze(-2)
    summation = cos_row * cos_column - sin_row * sin_column
    difference = sin_row * cos_column - cos_row * sin_column
    return torch.cat((summation, difference), dim=1)


def priors_for_display(frames: NDArray[np.complex64]) -> tuple[NDArray[np.float32], ...]:
    """P4, with 0 Hz in the middle, and E_reg of frames [B, L] at any gain; 0 where not finite."""
    spectrum, envelope = physical_priors(unit_power(torch.tensor(frames))).nan_to_num().unbind(1)
    return torch.fft.fftshift(spectrum, dim=-1).numpy(), envelope.numpy()
