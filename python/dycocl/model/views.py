"""Cheap extra views of a frame, which spare a small network from learning classical features."""

from typing import NamedTuple

import torch
from torch import Tensor

from dycocl.model.priors import power, unit_power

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
    spectrum = torch.fft.fft(frames, norm="ortho")
    density = power(spectrum)
    spectrum = _suppress_noise(spectrum, density)
    quarter = frames.shape[1] // 4
    whole = _demodulate(spectrum)
    middle = _demodulate(torch.cat((spectrum[:, :quarter], spectrum[:, -quarter:]), dim=1))

    fluctuation = _standardise(whole.envelope)
    time = (
        whole.samples.real,
        whole.samples.imag,
        whole.envelope - 1,
        fluctuation,
        whole.sine,
        whole.cosine,
        *(torch.stack((each, each), -1).flatten(1) for each in (middle.envelope - 1, middle.sine)),
    )
    shapes = (_centred(_halve(density)), _one_sided(fluctuation), _one_sided(whole.sine))
    lines = (
        *(_centred(_halve(each)) for each in _power_spectra(whole, 3)),
        *(_centred(each) for each in _power_spectra(middle, 2)),
        _one_sided(whole.sine.abs()),
        _one_sided(density),
    )
    spectra = (_log_level(shapes, SHAPE_FLOOR), _log_level(lines, LINE_FLOOR))
    return torch.stack(time, dim=1), torch.cat(spectra, dim=1)


def _suppress_noise(spectrum: Tensor, density: Tensor) -> Tensor:
    """Wiener-filter the bands that hold only noise, which would bury the nonlinear views."""
    bands = density.detach().unflatten(-1, (NOISE_BANDS, -1)).mean(-1) + SILENCE
    noise = bands.topk(NOISE_BANDS // 4, largest=False, sorted=False).values.amax(-1, keepdim=True)
    # A signal's skirts lie in the bands beside it, so those stay open too.
    nearby = bands + (bands.roll(1, -1) + bands.roll(-1, -1)) / 4
    gain = (nearby / (nearby + NOISE_MARGIN * noise)).square()
    return (spectrum.unflatten(-1, (NOISE_BANDS, -1)) * gain.unsqueeze(-1)).flatten(1)


class _Demodulated(NamedTuple):
    samples: Tensor  # at unit power
    envelope: Tensor
    sine: Tensor  # of the step in phase from the last sample, less the mean step; standardised
    cosine: Tensor  # of the same step, less 1


def _demodulate(spectrum: Tensor) -> _Demodulated:
    samples = unit_power(torch.fft.ifft(spectrum))
    level = power(samples) + ENVELOPE_FLOOR**2
    step = samples * samples.roll(1, -1).conj()
    step = step * torch.sgn(step.detach().mean(-1, keepdim=True)).conj()
    weight = 2 / (level + level.roll(1, -1) + 2 * PHASE_FLOOR)
    sine = step.imag * weight
    sine[:, 0] = 0  # the first sample has no predecessor
    return _Demodulated(samples, level.sqrt(), _standardise(sine), step.real * weight - 1)


def _power_spectra(signal: _Demodulated, count: int) -> list[Tensor]:
    """Periodograms of the phase doubled once, twice and so on."""
    powers = [signal.samples * signal.samples * signal.envelope.reciprocal()]
    while len(powers) < count:
        powers.append(powers[-1] * powers[-1])
    return [power(torch.fft.fft(each, norm="ortho")) for each in powers]


def _standardise(series: Tensor) -> Tensor:
    centred = series - series.mean(-1, keepdim=True)
    deviation = torch.linalg.vector_norm(centred, dim=-1, keepdim=True) / series.shape[-1] ** 0.5
    return centred / (deviation + DEVIATION_FLOOR)


def _one_sided(series: Tensor) -> Tensor:
    """The periodogram of a real series, without its mean."""
    return power(torch.fft.rfft(series, norm="ortho")[:, 1:])


def _halve(density: Tensor) -> Tensor:
    """Sum pairs of bins."""
    return density[:, 0::2] + density[:, 1::2]


def _centred(density: Tensor) -> Tensor:
    return torch.fft.fftshift(density, dim=-1)


def _log_level(densities: tuple[Tensor, ...], floor: float) -> Tensor:
    """Each bin against its spectrum's mean, [B, len(densities), bins]."""
    stacked = torch.stack(densities, dim=1)
    return (stacked / (stacked.mean(-1, keepdim=True) + SHAPE_FLOOR) + floor).log()
