"""Cheap extra views of a frame, which spare a small network from learning classical features."""

import torch
from torch import Tensor

from dycocl.model.priors import power, scale

TIME_VIEWS = 6
SPECTRAL_VIEWS = 8

NOISE_BANDS = 16  # the quietest quarter of them gives the noise level
NOISE_MARGIN = 6.0  # takes about 26 dB off a band of noise alone
SILENCE = 1e-9
# Relative to unit power. The floors make a noiseless frame look like a very clean real one.
ENVELOPE_FLOOR = 1e-2
PHASE_FLOOR = 0.05  # below this power a sample's phase fades out
DEVIATION_FLOOR = 1e-2
SPECTRUM_FLOOR = 1e-3


def extra_views(frames: Tensor) -> tuple[Tensor, Tensor]:
    """Unit-power complex frames [B, L] to time views [B, 6, L] and log spectra [B, 8, L/2].

    Time: I, Q, envelope, its fluctuation, and the phase step as a sine and a cosine.
    Spectra: x, its 2nd, 4th and 8th phase powers, the envelope, the phase step, its magnitude
    (where FSK shows its symbol clock), and the autocorrelation (where OFDM shows its prefix).
    """
    spectrum = torch.fft.fft(frames, norm="ortho")
    density = power(spectrum)
    clean = torch.fft.ifft(_suppress_noise(spectrum, density), norm="ortho")
    clean_power = power(clean) + ENVELOPE_FLOOR**2
    envelope = clean_power.sqrt()
    sine, cosine = _phase_step(clean, clean_power)
    fluctuation = _standardise(envelope)
    time = torch.stack((clean.real, clean.imag, envelope - 1, fluctuation, sine, cosine), dim=1)

    second = clean * clean / envelope
    fourth = second * second
    lines = [power(torch.fft.fft(x, norm="ortho")) for x in (second, fourth, fourth * fourth)]
    two_sided = torch.fft.fftshift(_halve(torch.stack((density, *lines), dim=1)), dim=-1)
    real_series = torch.stack((fluctuation, sine, sine.abs(), density), dim=1)
    one_sided = power(torch.fft.rfft(real_series, norm="ortho"))[..., 1:]
    return time, _log_relative(torch.cat((two_sided, one_sided), dim=1))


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


def _halve(density: Tensor) -> Tensor:
    """Sum pairs of bins."""
    return density[..., 0::2] + density[..., 1::2]


def _log_relative(density: Tensor) -> Tensor:
    level = density.mean(-1, keepdim=True) + SPECTRUM_FLOOR
    return (density / level + SPECTRUM_FLOOR).log()
