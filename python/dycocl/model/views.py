"""Cheap extra views of a frame, which spare a small network from learning classical features.

They take half the time of inference, nearly all of it in passes over memory. So transforms are left
unscaled, constants are folded together, and fresh results are changed in place.
"""

from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor

from dycocl.model.priors import EPSILON, power

TIME_VIEWS = 8
SPECTRAL_VIEWS = 10

NOISE_BANDS = 16  # the quietest quarter of them gives the noise level
NOISE_MARGIN = 6.0  # takes about 26 dB off a band of noise alone
SILENCE = 1e-9
# Relative to unit power. The floors make a noiseless frame look like a very clean real one.
ENVELOPE_FLOOR = 1e-2
PHASE_FLOOR = 0.05  # below this power a sample's phase fades out
DEVIATION_FLOOR = 1e-2
SHAPE_FLOOR = 1e-3
LINE_FLOOR = 0.5  # hides the random nulls between lines


def iq_view(frames: Tensor) -> tuple[Tensor, ...]:
    """Complex frames [B, L] to all that the paper's model sees: I and Q, [B, 2, L]."""
    return (torch.view_as_real(frames).transpose(1, 2),)


def extra_views(frames: Tensor) -> tuple[Tensor, Tensor]:
    """Unit-power complex frames [B, L] to time views [B, 8, L] and log spectra [B, 10, L/2].

    Some views are taken again from the middle half of the band, where no neighbour drowns them.

    Time: I, Q, the envelope, its fluctuation, the phase step's sine and cosine; the middle's
    envelope and sine.
    Spectra whose shape matters: of the frame, the envelope and the phase step.
    Spectra whose lines matter: of the 2nd, 4th and 8th powers; of the middle's 2nd and 4th; of
    the phase step's size, where FSK shows its clock; and of the spectrum itself, where OFDM shows
    its cyclic prefix.
    """
    length = int(frames.shape[1])  # a constant, also when this is traced
    spectrum = torch.fft.fft(frames)
    density = power(spectrum)
    bands = density.unflatten(-1, (NOISE_BANDS, -1)).mean(-1)
    gain = _noise_suppression(bands.detach() / length + SILENCE)
    banded = spectrum.unflatten(-1, (NOISE_BANDS, -1))
    whole = _demodulate(_filtered(banded, bands, gain))
    middle = _demodulate(_filtered(*map(_middle_half, (banded, bands, gain))))

    fluctuation = _standardise(whole.envelope)
    time = (
        whole.samples.real,
        whole.samples.imag,
        whole.envelope - 1,
        fluctuation,
        whole.sine,
        (whole.step.real * whole.weight).sub_(1),
        _repeated(middle.envelope - 1),
        _repeated(middle.sine),
    )
    # Each with its floor, and the factor by which its transforms have left it too large.
    spectra = (
        _Spectrum(_centred(_halve(density)), SHAPE_FLOOR, length),
        _Spectrum(_one_sided(fluctuation), SHAPE_FLOOR, length),
        _Spectrum(_one_sided(whole.sine), SHAPE_FLOOR, length),
        *(_Spectrum(_centred(_halve(each)), LINE_FLOOR, length) for each in _powers(whole, 3)),
        *(_Spectrum(_centred(each), LINE_FLOOR, length // 2) for each in _powers(middle, 2)),
        _Spectrum(_one_sided(whole.sine.abs()), LINE_FLOOR, length),
        _Spectrum(_one_sided(density), LINE_FLOOR, length**3),
    )
    return torch.stack(time, dim=1), _log_levels(spectra)


def _noise_suppression(bands: Tensor) -> Tensor:
    """A Wiener filter's gain for the bands [B, 16], since noise would bury the nonlinear views."""
    noise = bands.topk(NOISE_BANDS // 4, largest=False, sorted=False).values.amax(-1, keepdim=True)
    # A signal's skirts lie in the bands beside it, so those stay open too.
    nearby = bands.add(bands.roll(1, -1) + bands.roll(-1, -1), alpha=1 / 4)
    return (nearby / nearby.add(noise, alpha=NOISE_MARGIN)).square()


def _middle_half(by_band: Tensor) -> Tensor:
    quarter = NOISE_BANDS // 4
    return torch.cat((by_band[:, :quarter], by_band[:, -quarter:]), dim=1)


def _filtered(banded: Tensor, bands: Tensor, gain: Tensor) -> Tensor:
    """Samples at unit power, from a spectrum [B, bands, bins] and each band's mean density."""
    energy = (bands * gain.square()).sum(-1, keepdim=True) * banded.shape[-1]  # by Parseval
    gain = gain * (energy + EPSILON**4).rsqrt()
    return torch.fft.ifft((banded * gain.unsqueeze(-1)).flatten(1), norm="forward")


class _Demodulated(NamedTuple):
    samples: Tensor  # at unit power
    envelope: Tensor
    step: Tensor  # from the last sample, less the mean step in phase
    weight: Tensor  # brings a step to unit size, unless it is faint
    sine: Tensor  # of the step; standardised


def _demodulate(samples: Tensor) -> _Demodulated:
    level = power(samples).add_(ENVELOPE_FLOOR**2)
    step = samples * samples.roll(1, -1).conj_physical_()
    step = step * torch.sgn(step.detach().sum(-1, keepdim=True)).conj()
    weight = level.roll(1, -1).lerp_(level, 1 / 2).add_(PHASE_FLOOR).reciprocal_()
    sine = step.imag * weight
    sine[:, 0] = 0  # the first sample has no predecessor
    return _Demodulated(samples, level.sqrt(), step, weight, _standardise(sine))


def _powers(signal: _Demodulated, count: int) -> list[Tensor]:
    """Periodograms of the phase doubled once, twice and so on."""
    powers = [signal.samples * signal.samples * signal.envelope.reciprocal()]
    while len(powers) < count:
        powers.append(powers[-1] * powers[-1])
    return [power(torch.fft.fft(each)) for each in powers]


def _standardise(series: Tensor) -> Tensor:
    centred = series - series.mean(-1, keepdim=True)
    deviation = torch.linalg.vector_norm(centred, dim=-1, keepdim=True) / series.shape[-1] ** 0.5
    return centred / (deviation + DEVIATION_FLOOR)


def _repeated(series: Tensor) -> Tensor:
    """Each value twice. Of the ways to interleave, this is the fastest."""
    return torch.view_as_real(torch.complex(series, series)).flatten(1)


def _one_sided(series: Tensor) -> list[Tensor]:
    """The periodogram of a real series, without its mean."""
    return [power(torch.fft.rfft(series))[:, 1:]]


def _halve(density: Tensor) -> Tensor:
    """Sum pairs of bins."""
    return density[:, 0::2] + density[:, 1::2]


def _centred(density: Tensor) -> list[Tensor]:
    return list(reversed(density.chunk(2, dim=1)))


class _Spectrum(NamedTuple):
    pieces: list[Tensor]  # side by side, they are [B, bins]
    floor: float
    scale: int


def _log_levels(spectra: tuple[_Spectrum, ...]) -> Tensor:
    """Each bin against its spectrum's mean, [B, len(spectra), bins]."""
    pieces = [piece for spectrum in spectra for piece in spectrum.pieces]
    densities = torch.cat(pieces, dim=1).unflatten(1, (len(spectra), -1))
    floors, scales = _columns(tuple(each[1:] for each in spectra), densities.device)
    means = densities.mean(-1, keepdim=True).add(scales, alpha=SHAPE_FLOOR)
    return (densities * means.reciprocal_()).add_(floors).log_()


@cache
def _columns(rows: tuple[tuple[float, ...], ...], device: torch.device) -> tuple[Tensor, ...]:
    """Kept, since a copy to a GPU would make it wait."""
    with torch.inference_mode(False):
        return torch.tensor(rows, device=device).split(1, dim=1)
