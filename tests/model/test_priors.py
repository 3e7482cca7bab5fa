import numpy as np
import torch

from dycocl.model.priors import gramian_fields, physical_priors, unit_power


def rescaled(series):
    return (series - series.min()) / (series.max() - series.min())


def test_the_priors_follow_the_papers_equations(signals):
    x = signals.psk(4, 128) + signals.noise(128, 0.1)
    cycle = np.abs(np.fft.fft(x.astype(complex) ** 4))
    centred = np.abs(x) - np.abs(x).mean()
    gamma_max = (np.abs(np.fft.fft(centred / np.abs(centred).max())) ** 2).max() / len(x)

    priors = physical_priors(unit_power(torch.tensor(x[None])))[0]

    np.testing.assert_allclose(priors[0], cycle / cycle.max(), atol=1e-5)
    np.testing.assert_allclose(priors[1], rescaled(np.abs(x) / gamma_max), atol=1e-5)


def test_a_carrier_has_a_line_at_four_times_its_frequency_and_a_flat_envelope():
    carrier = np.exp(2j * np.pi * 5 * np.arange(128) / 128).astype(np.complex64)
    cycle, envelope = physical_priors(torch.tensor(carrier[None]))[0]
    assert cycle.argmax() == 20
    assert envelope.max() < 1e-3


def test_the_gramian_fields_are_the_cosine_of_sums_and_the_sine_of_differences():
    series = np.random.default_rng(0).random(64)
    angle = np.arccos(2 * rescaled(series.reshape(16, 4).mean(1)) - 1)
    summation, difference = gramian_fields(torch.tensor(series)[None, None], 16)[0]
    np.testing.assert_allclose(summation, np.cos(angle[:, None] + angle), atol=1e-7)
    np.testing.assert_allclose(difference, np.sin(angle[:, None] - angle), atol=1e-7)
