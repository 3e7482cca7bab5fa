"""Cheap extra views of a frame, which spare a small network from learning classical features."""

import torch
from torch import Tensor

from dycocl.model.priors import power, scale

TIME_VIEWS = 6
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
    """Unit-power complex frames [B, L] to time views [B, 6, L] and log spectra [B, 10, L/2].

    Time: I, Q, the envelope, its fluctuation, and the phase step as a sine and a cosine.
    Spectra whose shape matters: of the frame, the envelope and the phase step.
    Spectra whose lines matter: of the 2nd, 4th and 8th powers; of the 2nd and 4th powers of the
    band's middle half, where a neighbour cannot drown them; of the phase step's size, where FSK
    shows its clock; and of the spectrum itself, where OFDM shows its cyclic prefix.
    """
    spectrum = torch.fft.fft(frames, norm="ortho")
    density = power(spectrum)
    spectrum = _suppress_noise(spectrum, density)
    clean = torch.fft.ifft(spectrum, norm="ortho")
    clean_power = power(clean) + ENVELOPE_FLOOR**2
    envelope = clean_power.sqrt()
    sine, cosine = _phase_step(clean, clean_power)
    fluctuation = _standardise(envelope)
    time = torch.stack((clean.real, clean.imag, envelope - 1, fluctuation, sine, cosine), dim=1)

    second = scale(clean * clean, envelope.reciprocal())
    fourth = second * second
    quarter = frames.shape[1] // 4
    middle = torch.cat((spectrum[:, :quarter], spectrum[:, -quarter:]), dim=1)
    middle = torch.fft.ifft(middle, norm="ortho")
    middle_second = middle * middle
    shapes = (_centred(_halve(density)), _one_sided(fluctuation), _one_sided(sine))
    lines = (
        *(_centred(_halve(_periodogram(each))) for each in (second, fourth, fourth * fourth)),
        *(_centred(_periodogram(each)) for each in (middle_second, middle_second * middle_second)),
        _one_sided(sine.abs()),
        _one_sided(density),
    )
    return time, torch.cat((_log_level(shapes, SHAPE_FLOOR), _log_level(lines, LINE_FLOOR)), dim=1)


def _suppress_noise(spectrum: Tensor, density: Tensor) -> Tensor:
    """Wiener-filter the bands that hold only noise, which would bury the nonlinear views."""
    bands = density.detach().unflatten(-1, (NOISE_BANDS, -1)).mean(-1) + SILENCE
    noise = bands.topk(NOISE_BANDS // 4, largest=False, sorted=False).values.amax(-1, keepdim=True)
    # A signal's skirts lie in the bands beside it, so those stay open too.
    nearby = bands + (bands.roll(1, -1) + bands.roll(-1, -1)) / 4
    gain = (nearby / (nearby + NOISE_MARGIN * noise)).square()
    gain = gain * (bands * gain.square()).mean(-1, keepdim=True).clamp_min(SILENCE).rsqrt()
    return scale(spectrum.unflatten(-1, (NOISE_BANDS, -1)), gain.unsqueeze(-1)).flatten(1)


def _phase_step(samples: Tensor, sample_power: Tensor) -> tuple[Tensor, Tensor]:
    """Sine and cosine of the step between samples, less the frame's mean step; 0 in silence."""
    step = samples * samples.roll(1, -1).conj()
    mean_step = step.detach().mean(-1, keepdim=True)
    step = step * torch.sgn(mean_step).conj()
    weight = 2 / (sample_power + sample_power.roll(1, -1) + 2 * PHASE_FLOOR)
    sine = step.imag * weight
    sine[:, 0] = 0  # the first sample has no predecessor
    return _standardise(sine), step.real * weight - 1


def _standardise(series: Tensor) -> Tensor:
    centred = series - series.mean(-1, keepdim=True)
    deviation = torch.linalg.vector_norm(centred, dim=-1, keepdim=True) / series.shape[-1] ** 0.5
    return centred / (deviation + DEVIATION_FLOOR)


def _periodogram(series: Tensor) -> Tensor:
    return power(torch.fft.fft(series, norm="ortho"))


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
