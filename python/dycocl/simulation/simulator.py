"""Batches of labelled frames of every shipped class."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from dycocl.classes import CARRIER, NOISE, UNKNOWN
from dycocl.simulation import analogue, background, channel, keyed, linear, wideband
from dycocl.simulation.draw import Draw
from dycocl.simulation.waveform import Modulator, Waveform, join, mean_power, phasor

NEARLY_NOISELESS_SHARE = 0.08
NEARLY_NOISELESS_DB = 60.0
RATE_MISMATCHES = (0.8, 0.875, 1.0, 1.125, 1.25)
# Below this share of a frame's energy, a modulation is lost in any real oscillator's own noise.
FAINTEST_MODULATION = 6e-5


class Transmitter(NamedTuple):
    modulator: Modulator
    overdrive: float  # the most that clipping may exceed full scale, as an RMS amplitude ratio
    share: float = 1.0  # of the frames, relative to the other classes


TRANSMITTERS = {
    NOISE: Transmitter(background.noise, 1.0, share=2.0),
    CARRIER: Transmitter(keyed.carrier, 8.0, share=0.7),
    "OOK": Transmitter(keyed.ook, 20.0, share=1.8),
    "4ASK": Transmitter(linear.ask4, 0.7, share=0.7),
    "2FSK": Transmitter(keyed.fsk2, 20.0, share=1.8),
    "4FSK": Transmitter(keyed.fsk4, 4.0),
    "BPSK": Transmitter(linear.bpsk, 2.0),
    "QPSK": Transmitter(linear.qpsk, 1.2, share=1.4),
    "8PSK": Transmitter(linear.psk8, 1.0),
    "OQPSK": Transmitter(linear.oqpsk, 1.2, share=0.8),
    "16QAM": Transmitter(linear.qam16, 0.7, share=0.8),
    "64QAM": Transmitter(linear.qam64, 0.7, share=0.8),
    "OFDM": Transmitter(wideband.ofdm, 1.0),
    "CSS": Transmitter(wideband.css, 20.0, share=0.7),
    "FM": Transmitter(analogue.fm, 6.0, share=1.2),
    "AM": Transmitter(analogue.am, 0.7),
    "SSB": Transmitter(analogue.ssb, 0.8),
    UNKNOWN: Transmitter(background.outlier, 1.2, share=1.2),
}
CLASSES = tuple(TRANSMITTERS)


class Batch(NamedTuple):
    frames: Tensor  # complex64 [B, frame_length], at no particular gain
    labels: Tensor  # int64 [B], indices into the class names


@dataclass(frozen=True)
class Simulator:
    """`snr_db` bounds the SNR within a signal's own bandwidth, while it is on."""

    frame_length: int
    snr_db: tuple[float, float]

    def __call__(self, count: int, generator: torch.Generator) -> Batch:
        """`count` frames in random order, on the generator's device."""
        draw = Draw(generator, count, self._padded_length)
        sent, labels = _transmit(draw)
        frames, labels = self._receive(draw, sent, labels)
        order = torch.randperm(count, generator=generator, device=draw.device)
        return Batch(frames[order], labels[order])

    @property
    def _margin(self) -> int:
        return max(32, self.frame_length // 8)

    @property
    def _padded_length(self) -> int:
        return self.frame_length + 2 * self._margin

    def _receive(self, draw: Draw, sent: Waveform, labels: Tensor) -> Batch:
        low_db, high_db = self.snr_db
        very_clean = draw.uniform(high_db, max(high_db, NEARLY_NOISELESS_DB))
        snr_db = draw.sometimes(NEARLY_NOISELESS_SHARE, very_clean, draw.uniform(low_db, high_db))
        noise = channel.noise_power(sent.bandwidth, snr_db)
        gate = channel.burst_gate(draw)
        sent = sent._replace(samples=sent.samples * gate)
        overdrive = sent.bandwidth.new_tensor([each.overdrive for each in TRANSMITTERS.values()])
        received = channel.receive(draw, sent, noise, overdrive[labels, None])

        frame = slice(self._margin, -self._margin)
        in_frame = sent._replace(samples=sent.samples[:, frame])
        return Batch(received[:, frame], label_by_content(labels, in_frame, gate[:, frame], noise))


class PairSimulator(Simulator):
    """Frames [B, 2, L]: two stretches of each transmission, each through a channel of its own."""

    def __call__(self, count: int, generator: torch.Generator) -> Batch:
        length = self._padded_length
        draw = Draw(generator, count, length)
        # Two measurements of one signal's width differ, and so do the rates that it is cut at.
        later_length = 2 * round(length / 2 * draw.with_rows(1).choice(RATE_MISMATCHES).item())
        sent, labels = _transmit(Draw(generator, count, length + later_length))
        spectrum, kept = torch.fft.fft(sent.samples[:, length:]), min(length, later_length) // 2
        between = spectrum.new_zeros(count, length - 2 * kept)
        later = torch.fft.ifft(torch.cat((spectrum[:, :kept], between, spectrum[:, -kept:]), dim=1))
        ratio = later_length / length
        stretches = (
            sent._replace(samples=sent.samples[:, :length]),
            Waveform(later / ratio, (sent.bandwidth * ratio).clamp_max(1)),
        )
        frames = torch.stack(
            [self._receive(draw, each, labels).frames for each in stretches], dim=1
        )
        order = torch.randperm(count, generator=generator, device=draw.device)
        return Batch(frames[order], labels[order])


def _transmit(draw: Draw) -> tuple[Waveform, Tensor]:
    """Clean waveforms in order of class, and their labels."""
    transmitters = TRANSMITTERS.values()
    shares = torch.tensor([each.share for each in transmitters], device=draw.device)
    labels = torch.multinomial(shares, draw.rows, True, generator=draw.generator).sort().values
    sent = join(
        transmitter.modulator(draw.with_rows(rows))
        for transmitter, rows in zip(transmitters, labels.bincount().tolist(), strict=False)
        if rows
    )
    return sent, labels


def label_by_content(labels: Tensor, sent: Waveform, gate: Tensor, noise: Tensor) -> Tensor:
    """Relabel frames that caught only a gap as noise, and only a steady tone as a carrier."""
    samples, length = sent.samples, sent.samples.shape[-1]
    energy = mean_power(samples) * length
    step = (samples[:, 1:] * samples[:, :-1].conj()).sum(-1, keepdim=True)
    time = torch.arange(length, device=samples.device)
    tone = gate * phasor(step.angle() / (2 * torch.pi) * time)
    tone_energy = (samples * tone.conj()).sum(-1, keepdim=True).abs().square()
    modulation_energy = energy - tone_energy / (mean_power(tone) * length + 1e-9)
    # An energy detector's threshold: the noise's spread grows as the root of its dimensions.
    detectable = noise * (5 + 2 * (sent.bandwidth * length).sqrt())
    is_tone = modulation_energy < detectable.maximum(FAINTEST_MODULATION * energy)
    is_noise = (energy < detectable).flatten() | (labels == CLASSES.index(NOISE))
    labels = labels.masked_fill(is_tone.flatten(), CLASSES.index(CARRIER))
    return labels.masked_fill(is_noise, CLASSES.index(NOISE))
