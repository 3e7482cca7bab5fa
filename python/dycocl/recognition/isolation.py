"""Freeing a channel's frames of a strong neighbour that its filter let through."""

import torch
from torch import Tensor

from dycocl.model.priors import power, unit_power

BANDS = 16
VALLEY_DEPTH = 0.15  # the power between channel and neighbour, over the channel's
NEIGHBOUR_LEVEL = 0.5  # the least power of a neighbour's band, over the channel's
LEAST_KEPT_POWER = 0.2
GREATEST_DC = 0.2  # of the channel's power
LEAST_CALMING = 0.1  # in the envelope's kurtosis


def without_neighbours(frames: Tensor) -> Tensor:
    """Complex frames [B, L] to the same at unit power, each filtered only if it has a neighbour.

    A neighbour lies beyond a valley in the spectrum, and beats with the channel, so the envelope
    is calmer without it. The far tone of FSK fails that test, and stays.
    """
    frames = unit_power(frames)
    spectrum = torch.fft.fft(frames)
    density = power(spectrum)
    density[:, 0] = 0  # a receiver's DC does not make a channel
    bands = density.unflatten(1, (BANDS, -1)).mean(2) / frames.shape[1]
    channel = (bands[:, :1] + bands[:, -1:]) / 2
    above, below = bands.chunk(2, dim=1)
    sides = _side_gains(torch.stack((above, below.flip(1))), channel)
    gain = torch.cat((sides[0], sides[1].flip(1)), dim=1)
    kept = (bands * gain).mean(1)
    is_suspect = (gain < 1).any(1) & (kept > LEAST_KEPT_POWER)
    if frames.is_cpu and not is_suspect.any():
        return frames
    # A GPU filters every frame, since picking some out would make it wait for the host.
    rows = is_suspect.nonzero().flatten() if frames.is_cpu else slice(None)
    filtered = spectrum[rows].unflatten(1, (BANDS, -1)) * gain[rows, :, None].sqrt()
    # The receiver's DC beats too, but anything stronger there is the channel's own carrier.
    filtered[:, 0, 0] *= power(filtered[:, 0, 0]) > GREATEST_DC * kept[rows] * frames.shape[1] ** 2
    alone, mixed = unit_power(torch.fft.ifft(filtered.flatten(1))), frames[rows]
    is_calmer = _kurtosis(alone) < _kurtosis(mixed) - LEAST_CALMING
    frames[rows] = torch.where(is_calmer & is_suspect[rows, None], alone, mixed)
    return frames


def _side_gains(outwards: Tensor, channel: Tensor) -> Tensor:
    """Power gains for bands [2, B, n], centre first, that level a neighbour with its valley."""
    valley = outwards.cummin(-1).values
    is_beyond = valley < VALLEY_DEPTH * channel
    has_neighbour = (is_beyond & (outwards > NEIGHBOUR_LEVEL * channel)).any(-1, keepdim=True)
    return torch.where(is_beyond & has_neighbour, valley / outwards, 1.0)


def _kurtosis(frames: Tensor) -> Tensor:
    return power(frames).square().mean(1, keepdim=True)
