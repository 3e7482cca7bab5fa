"""Freeing a channel's frames of a strong neighbour that its filter let through.

A neighbour lies beyond a valley in the spectrum, and beats with the channel, so the envelope is
calmer without it. The far tone of FSK fails that test, and stays.
"""

import torch
from torch import Tensor

from dycocl.model.priors import power, unit_power

BANDS = 16
VALLEY_DEPTH = 0.15  # the power between channel and neighbour, over the channel's
NEIGHBOUR_LEVEL = 0.5  # the least power of a neighbour's band, over the channel's
LEAST_KEPT_POWER = 0.2
GREATEST_DC = 0.2  # of the channel's power
LEAST_CALMING = 0.1  # in the envelope's kurtosis


def suspect_neighbours(frames: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Complex frames [B, L] to the arguments of `without_neighbours`.

    They are the frames at unit power, the power gain for each band [B, 16] that would level any
    neighbour, the power that this would keep [B], and which frames seem to have one [B].
    """
    frames, length = unit_power(frames), int(frames.shape[1])
    spectrum = torch.fft.fft(frames)
    spectrum[:, 0] = 0  # a receiver's DC does not make a channel
    by_band = torch.view_as_real(spectrum.unflatten(1, (BANDS, -1))).flatten(2)
    bands = torch.linalg.vector_norm(by_band, dim=2).square_().mul_(BANDS / length**2)
    above, below = bands.chunk(2, dim=1)
    above, below = _side_gains(torch.stack((above, below.flip(1))))
    gain = torch.cat((above, below.flip(1)), dim=1)
    kept = (bands * gain).mean(1)
    return frames, gain, kept, (gain.amin(1) < 1) & (kept > LEAST_KEPT_POWER)


def without_neighbours(frames: Tensor, gain: Tensor, kept: Tensor, is_suspect: Tensor) -> Tensor:
    """The frames, each filtered in place only if it has a neighbour."""
    if frames.is_cpu and not is_suspect.any():
        return frames
    # A GPU filters every frame, since picking some out would make it wait for the host.
    rows = is_suspect.nonzero().flatten() if frames.is_cpu else slice(None)
    mixed = frames[rows]
    filtered = torch.fft.fft(mixed).unflatten(1, (BANDS, -1)) * gain[rows, :, None].sqrt()
    # The receiver's DC beats too, but anything stronger there is the channel's own carrier.
    filtered[:, 0, 0] *= power(filtered[:, 0, 0]) > GREATEST_DC * kept[rows] * frames.shape[1] ** 2
    alone = unit_power(torch.fft.ifft(filtered.flatten(1)))
    is_calmer = _kurtosis(alone) < _kurtosis(mixed) - LEAST_CALMING
    frames[rows] = torch.where(is_calmer & is_suspect[rows, None], alone, mixed)
    return frames


def _side_gains(outwards: Tensor) -> Tensor:
    """Power gains for bands [2, B, n], centre first, that level a neighbour with its valley."""
    channel = outwards[..., :1].mean(0)
    valley = outwards.cummin(-1).values
    is_beyond = valley < VALLEY_DEPTH * channel
    has_neighbour = (is_beyond & (outwards > NEIGHBOUR_LEVEL * channel)).any(-1, keepdim=True)
    return torch.where(is_beyond & has_neighbour, valley / outwards, 1.0)


def _kurtosis(frames: Tensor) -> Tensor:
    return power(frames).square().mean(1, keepdim=True)
