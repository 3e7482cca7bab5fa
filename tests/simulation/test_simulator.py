import numpy as np
import pytest
import torch

from dycocl.classes import SHIPPED_CLASSES
from dycocl.simulation import channel, linear
from dycocl.simulation.draw import Draw
from dycocl.simulation.simulator import CLASSES, PairSimulator, Simulator, label_by_content
from dycocl.simulation.waveform import Waveform


def generator(seed=0):
    return torch.Generator().manual_seed(seed)


@pytest.mark.parametrize("frame_length", [128, 1024])
def test_a_batch_holds_every_class_and_follows_its_seed(frame_length):
    simulate = Simulator(frame_length, (2, 36))
    frames, labels = simulate(500, generator())
    assert frames.shape == (500, frame_length) and frames.isfinite().all()
    assert {CLASSES[label] for label in labels} == {*SHIPPED_CLASSES, "unknown"}
    assert torch.equal(frames, simulate(500, generator()).frames)
    assert not torch.equal(frames, simulate(500, generator(1)).frames)


@pytest.mark.parametrize("seed", range(20))
def test_a_batch_may_lack_most_classes(seed):
    assert Simulator(128, (2, 36))(2, generator(seed)).frames.isfinite().all()


@pytest.mark.parametrize("snr_db", [0.0, 10.0, 20.0])
def test_the_snr_is_what_a_spectrum_analyser_would_read(snr_db):
    draw = Draw(generator(), 64, 4096)
    roll_off, pulse, count = torch.full((64, 1), 0.25), torch.zeros(64, 1), 512
    sent = linear.shape_pulses(draw, linear.qpsk_symbols(draw, count), roll_off, pulse)
    bandwidth = (1 + roll_off) * count / 4096
    noise = channel.noise_power(bandwidth, torch.tensor(snr_db))

    density = (np.abs(np.fft.fft(channel.add_noise(draw, sent, noise))) ** 2).mean(0)
    in_band = np.abs(np.fft.fftfreq(4096)) < bandwidth[0].item() / 2
    measured = density[in_band].mean() / density[~in_band].mean() - 1
    assert 10 * np.log10(measured) == pytest.approx(snr_db, abs=0.2)


def test_the_two_stretches_of_a_pair_have_like_widths():
    frames, labels = PairSimulator(1024, (30, 40))(300, generator())
    density = np.sort(np.abs(np.fft.fft(frames[labels > 1])) ** 2)[..., ::-1].cumsum(-1)
    widths = np.log((density < 0.8 * density[..., -1:]).sum(-1) + 1)
    assert frames.shape == (300, 2, 1024)
    assert np.corrcoef(widths.T)[0, 1] > 0.8


def test_a_frame_is_labelled_by_what_it_holds():
    time = torch.arange(128.0)
    tone = torch.exp(0.3j * time)
    rows = torch.stack([tone * (time % 32 < 16), tone, 0 * tone, 1e-3 * tone * (time < 64)])
    labels = torch.full((4,), CLASSES.index("OOK"))
    sent = Waveform(rows, torch.full((4, 1), 0.2))
    relabelled = label_by_content(labels, sent, torch.ones(4, 128), torch.full((4, 1), 0.01))
    assert [CLASSES[label] for label in relabelled] == ["OOK", "carrier", "noise", "noise"]
