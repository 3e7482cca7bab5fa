"""Everything between a modulator and the classifier: transmitter, air and receiver."""

from collections.abc import Callable

import torch
from torch import Tensor

from dycocl.simulation.draw import Draw
from dycocl.simulation.waveform import (
    Waveform,
    filtered,
    mean_power,
    normalised,
    oscillate,
    phasor,
    raised_cosine_response,
)


def burst_gate(draw: Draw) -> Tensor:
    """[rows, length] in [0, 1]. In some rows a burst starts or ends, or one follows another."""
    duration = draw.length * draw.uniform(0.25, 1)
    centre = draw.length * draw.uniform(0.15, 0.85)
    distance = (draw.time - centre).abs()
    gap = draw.length * draw.uniform(0.02, 0.45)
    inside = draw.sometimes(0.3, distance - gap / 2, duration / 2 - distance)
    return draw.sometimes(0.25, (inside / draw.log_uniform(1, 12)).clamp(0, 1), 1.0)


def noise_power(bandwidth: Tensor, snr_db: Tensor) -> Tensor:
    """The white noise power that gives a unit-power signal this SNR within its bandwidth."""
    return 10 ** (-snr_db / 10) / bandwidth


def add_noise(draw: Draw, samples: Tensor, power: Tensor) -> Tensor:
    return samples + power.sqrt() * draw.noise()


def receive(draw: Draw, sent: Waveform, noise: Tensor, overdrive: Tensor) -> Tensor:
    """Pass waveforms through a random channel, giving complex [rows, length].

    `noise` [rows, 1] is the noise power. `overdrive` [rows, 1] is how far past the ADC's full
    scale a row may be driven and still be its class.
    """
    samples, bandwidth = sent
    offset = _tuning_error(draw, bandwidth)
    samples = _on_some_rows(draw, 0.15, _compress, samples)
    samples = _on_some_rows(draw, 0.4, _echoes, samples, bandwidth)
    samples = _on_some_rows(draw, 0.25, _fade, samples, overdrive)
    samples = samples * phasor(offset * draw.time + _oscillator_phase(draw, bandwidth, overdrive))
    needed_width = bandwidth + 2 * offset.abs()
    samples = _on_some_rows(draw, 0.05, _add_neighbour, samples, bandwidth)
    samples = add_noise(draw, samples, noise)
    samples = _on_some_rows(draw, 0.35, _add_spurs, samples, noise)
    samples = _on_some_rows(draw, 0.15, _add_image, samples)
    samples = _on_some_rows(draw, 0.35, _clip, samples, overdrive)
    samples = _on_some_rows(draw, 0.08, _quantise, samples)
    samples = _on_some_rows(draw, 0.68, _channel_filter, samples, needed_width)
    return _on_some_rows(draw, 0.17, _add_interferer, samples, needed_width, overdrive)


def _on_some_rows(
    draw: Draw, share: float, effect: Callable[..., Tensor], samples: Tensor, *columns: Tensor
) -> Tensor:
    rows = draw.chance(share).flatten().nonzero().flatten()
    if len(rows) == 0:
        return samples
    changed = effect(draw.with_rows(len(rows)), samples[rows], *(each[rows] for each in columns))
    return samples.index_copy(0, rows, changed)


def _tuning_error(draw: Draw, bandwidth: Tensor) -> Tensor:
    """Usually a small share of the bandwidth; sometimes anywhere that the signal still fits."""
    room = (1 - bandwidth) / 2
    small = (bandwidth * draw.log_uniform(0.003, 0.3)).minimum(room)
    return draw.uniform(-1, 1) * draw.sometimes(0.15, room, small)


def _oscillator_phase(draw: Draw, bandwidth: Tensor, overdrive: Tensor) -> Tensor:
    """Carrier phase in cycles: a random start, drift and phase noise."""
    # Classes that survive clipping are those sent by cheap, unsteady oscillators.
    roughness = overdrive.clamp_max(8) / 8
    drift = draw.sometimes(0.35, bandwidth * roughness * draw.log_uniform(3e-4, 0.04))
    step = draw.sometimes(0.5, bandwidth.sqrt() * roughness * draw.log_uniform(5e-4, 0.02))
    walk = draw.stretch(2 * draw.normal(draw.length // 4).cumsum(-1))
    return draw.uniform(0, 1) + (drift * draw.wander(3)).cumsum(-1) + step * walk


def _compress(draw: Draw, samples: Tensor) -> Tensor:
    """A power amplifier near saturation (Rapp's model)."""
    drive = (samples.real.square() + samples.imag.square()) * draw.log_uniform(0.1, 1.2)
    return samples * (1 + drive.square()).rsqrt().sqrt()


def _echoes(draw: Draw, samples: Tensor, bandwidth: Tensor) -> Tensor:
    response = torch.ones_like(samples)
    for loudest_db, latest in ((-5, 1.5), (-12, 4)):
        delay = (draw.uniform(0.05, latest) / bandwidth).clamp_max(draw.length / 10)
        echo = phasor(draw.uniform(0, 1) - draw.frequency * delay)
        response = response + draw.amplitude_db(-30, loudest_db) * echo
    return filtered(samples, response)


def _fade(draw: Draw, samples: Tensor, overdrive: Tensor) -> Tensor:
    """Deeper for the classes that carry nothing in their amplitude's finer steps."""
    depth = draw.log_uniform(0.02, 0.35) * torch.where(overdrive > 2, 2.0, 1.0)
    return samples * torch.exp(depth * draw.wander(4))


def _add_neighbour(draw: Draw, samples: Tensor, bandwidth: Tensor) -> Tensor:
    """Another row's signal, weaker, in the next channel."""
    spacing = (bandwidth + bandwidth.roll(1, 0)) / 2 * draw.uniform(1, 1.8)
    level = draw.amplitude_db(-30, -10) * (spacing < 0.6) * mean_power(samples).sqrt()
    neighbour = normalised(samples).roll(1, 0) * phasor(draw.sign() * spacing * draw.time)
    return samples + level * neighbour


def _add_interferer(draw: Draw, samples: Tensor, width: Tensor, overdrive: Tensor) -> Tensor:
    """A narrow signal towards the band's edge, which may be as strong as the channel's own."""
    frequency = draw.uniform((0.75 * width).clamp(0.22, 0.5), 0.5) * draw.sign()
    deviation = draw.sometimes(0.6, draw.log_uniform(5e-4, 0.015)) * draw.wander(draw.length // 48)
    # Beside a keyed oscillator, a strong tone would read as one more of its own.
    level = draw.amplitude_db(-12, 5) / overdrive.clamp(2, 8) * 2 * (width < 0.7)
    return samples + level * mean_power(samples).sqrt() * oscillate(frequency + deviation)


def _add_spurs(draw: Draw, samples: Tensor, noise: Tensor) -> Tensor:
    """The receiver's DC offset and a stray tone, each weaker than the noise or than the signal."""
    stray = phasor(draw.uniform(-0.5, 0.5) * draw.time + draw.uniform(0, 1))
    spurs = draw.sometimes(0.5, draw.amplitude_db(-25, -10)) * stray
    spurs = spurs + draw.sometimes(0.7, draw.amplitude_db(-20, -3)) * phasor(draw.uniform(0, 1))
    reference = noise + draw.sometimes(0.45, 0.3 * mean_power(samples))
    return samples + reference.sqrt() * spurs


def _add_image(draw: Draw, samples: Tensor) -> Tensor:
    """I/Q imbalance mirrors the signal about the tuner's frequency, which may be off centre."""
    mirror = phasor(draw.sometimes(0.6, draw.uniform(-0.3, 0.3)) * draw.time + draw.uniform(0, 1))
    return samples + draw.amplitude_db(-40, -18) * samples.conj() * mirror


def _clip(draw: Draw, samples: Tensor, overdrive: Tensor) -> Tensor:
    """The ADC clips I and Q about the tuner's frequency, so the harmonics land anywhere."""
    tuner = phasor(draw.sometimes(0.75, draw.uniform(-0.5, 0.5)) * draw.time)
    drive = 0.5 * (2 * overdrive) ** draw.uniform(0, 1)
    clipped = torch.view_as_real(normalised(samples) * tuner * drive).clamp(-1, 1)
    return torch.view_as_complex(clipped) * tuner.conj()


def _quantise(draw: Draw, samples: Tensor) -> Tensor:
    """A signal that moves only the lowest bits."""
    levels = normalised(samples) * draw.log_uniform(0.8, 30)
    return torch.view_as_complex(torch.view_as_real(levels).round())


def _channel_filter(draw: Draw, samples: Tensor, needed: Tensor) -> Tensor:
    """A filter cut to the signal, as extraction leaves, or just the radio's own, with a tilt."""
    width = draw.sometimes(0.8, needed * draw.log_uniform(0.95, 3), draw.uniform(0.7, 1))
    response = raised_cosine_response(
        draw.frequency, width.maximum(0.95 * needed), draw.log_uniform(0.03, 0.5)
    )
    tilt = draw.sometimes(0.3, draw.uniform(-0.6, 0.6)) * (draw.frequency / width).clamp(-1, 1)
    return filtered(samples, (response + draw.amplitude_db(-90, -35)) * tilt.exp())
