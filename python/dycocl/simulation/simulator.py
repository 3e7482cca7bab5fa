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
        margin = max(32, self.frame_length // 8)
        draw = Draw(generator, count, self.frame_length + 2 * margin)
        frame = slice(margin, margin + self.frame_length)
        transmitters = list(TRANSMITTERS.values())
        shares = torch.tensor([each.share for each in transmitters], device=draw.device)
        labels = torch.multinomial(shares, count, True, generator=generator).sort().values
        sent = join(
            transmitter.modulator(draw.with_rows(rows))
            for transmitter, rows in zip(transmitters, labels.bincount().tolist(), strict=False)
            if rows
        )
        overdrive = torch.tensor([each.overdrive for each in transmitters], device=draw.device)

        low_db, high_db = self.snr_db
        very_clean = draw.uniform(high_db, max(high_db, NEARLY_NOISELESS_DB))
        snr_db = draw.sometimes(NEARLY_NOISELESS_SHARE, very_clean, draw.uniform(low_db, high_db))
        noise = channel.noise_power(sent.bandwidth, snr_db)
        gate = channel.burst_gate(draw)
        sent = sent._replace(samples=sent.samples * gate)
        received = channel.receive(draw, sent, noise, overdrive[labels, None])

        in_frame = sent._replace(samples=sent.samples[:, frame])
        labels = label_by_content(labels, in_frame, gate[:, frame], noise)
        order = torch.randperm(count, generator=generator, device=draw.device)
        return Batch(received[order, frame], labels[order])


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
