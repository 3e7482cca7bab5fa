"""The simulator's waveforms, taken apart by GNU Radio's receivers."""

from functools import partial

import numpy as np
import pytest
import torch

from dycocl.simulation import analogue, keyed, linear, wideband
from dycocl.simulation.draw import Draw
from dycocl.simulation.keying import Code, line_code

gr = pytest.importorskip("gnuradio.gr")
from gnuradio import analog, blocks, digital, fft, filter  # noqa: E402


def draw(rows=1, length=4096):
    return Draw(torch.Generator().manual_seed(0), rows, length)


def receive(samples, *chain, sink=blocks.vector_sink_f):
    flowgraph, output = gr.top_block(), sink()
    flowgraph.connect(blocks.vector_source_c(np.ravel(samples).tolist()), *chain, output)
    flowgraph.run()
    return np.array(output.data())


def frequencies(samples):
    """Of each row, in cycles per sample."""
    found = receive(samples.numpy(), analog.quadrature_demod_cf(1 / (2 * np.pi)))
    return found.reshape(samples.shape)[:, 1:]


def matched_filter(samples):
    """Three periods of a circular signal at 8 samples a symbol in; the middle one out."""
    taps = filter.firdes.root_raised_cosine(1, 8, 1, 0.35, 161)
    stage = filter.fir_filter_ccf(1, taps)
    return receive(np.tile(samples, 3), stage, sink=blocks.vector_sink_c)[4096 + 80 :][:4096]


def error_vector(received, sent):
    sent = np.ravel(sent)
    gain = np.vdot(sent, received).real / np.vdot(sent, sent).real
    return np.linalg.norm(received / gain - sent) / np.linalg.norm(sent)


@pytest.mark.parametrize(
    ("source", "points"),
    [
        (linear.ask4_symbols, 4),
        (linear.bpsk_symbols, 2),
        (partial(linear.psk_symbols, 4), 4),
        (partial(linear.psk_symbols, 8), 8),
        (partial(linear.qam_symbols, 4), 16),
        (partial(linear.qam_symbols, 8), 64),
    ],
)
def test_a_matched_filter_recovers_linear_symbols(source, points):
    symbols = source(draw(), 512)
    samples = linear.shape_pulses(draw(), symbols, torch.tensor([[0.35]]), torch.zeros(1, 1))
    assert error_vector(matched_filter(samples[0].numpy())[::8], symbols.numpy()) < 0.01
    assert len(np.unique(symbols.numpy().round(3))) == points


def test_oqpsk_sends_q_half_a_symbol_after_i():
    symbols = linear.psk_symbols(4, draw(), 512)
    samples = linear.shape_pulses(draw(), symbols, torch.tensor([[0.35]]), torch.zeros(1, 1), True)
    received = matched_filter(samples[0].numpy())
    assert error_vector(received[::8].real + 1j * received[4::8].imag, symbols.numpy()) < 0.01


@pytest.mark.parametrize(("modulator", "order"), [(keyed.fsk2, 2), (keyed.fsk4, 4)])
def test_a_discriminator_finds_the_tones_of_fsk(modulator, order):
    """In the rows that dwell on their tones, which the smoothly shaped ones do not."""
    counts = []
    for row in frequencies(modulator(draw(60)).samples):
        steady = row[1:][np.abs(np.diff(row)) < 1e-3 * np.ptp(row)]
        if len(steady) > len(row) / 3:
            occupied = np.histogram(steady, 10)[0] > 0.04 * len(steady)
            counts.append(np.count_nonzero(np.diff(occupied, prepend=False) & occupied))
    assert len(counts) >= 5 and np.mean(np.array(counts) == order) > 0.85


@pytest.mark.parametrize(
    ("code", "marks", "spaces"),
    [(Code.MANCHESTER, {1, 2}, {1, 2}), (Code.MORSE, {1, 3}, {1, 3, 7})],
)
def test_line_codes_have_their_run_lengths(code, marks, spaces):
    key, _ = line_code(draw(20), torch.full((20, 1), code), torch.full((20, 1), 10.0))
    found = {True: [], False: []}
    for row in key.numpy() > 0.5:
        edges = np.flatnonzero(np.diff(row)) + 1
        for start, length in zip(edges, np.diff(edges), strict=False):
            found[row[start]].append(length / 10)
    assert np.isin(found[True], list(marks)).mean() > 0.97
    assert np.isin(found[False], list(spaces)).mean() > 0.97


def test_an_envelope_detector_sees_ook_switch():
    sent = keyed.ook(draw(40)).samples.numpy()
    envelope = receive(sent, blocks.complex_to_mag()).reshape(sent.shape)
    low, high = np.quantile(envelope, [0.03, 0.97], axis=1)
    assert np.median(low / high) < 0.02 and (low / high).max() < 0.75


def test_an_ofdm_receiver_recovers_the_subcarriers():
    grid = linear.psk_symbols(4, draw(), 20 * 64).unflatten(-1, (20, 64))
    received = receive(
        wideband.with_cyclic_prefix(grid, 16).numpy(),
        blocks.keep_m_in_n(gr.sizeof_gr_complex, 64, 80, 16),
        blocks.stream_to_vector(gr.sizeof_gr_complex, 64),
        fft.fft_vcc(64, True, [], False),
        sink=partial(blocks.vector_sink_c, 64),
    )
    assert error_vector(received, grid.numpy()) < 1e-4
    ours = wideband.with_cyclic_prefix(grid, 16).numpy().ravel()
    theirs = receive(
        torch.fft.ifft(grid).numpy(),
        blocks.stream_to_vector(gr.sizeof_gr_complex, 64),
        digital.ofdm_cyclic_prefixer(64, 80),
        sink=blocks.vector_sink_c,
    )
    np.testing.assert_array_equal(ours, theirs)


def test_css_sweeps_its_band_at_the_rate_of_a_spreading_factor():
    samples, bandwidth = wideband.css(draw(12, 1280))
    for row, width in zip(frequencies(samples), bandwidth.flatten().tolist(), strict=True):
        factor = np.log2(width**2 / np.abs(np.median(row[20:] - row[:-20]) / 20))
        assert factor == pytest.approx(round(factor), abs=0.05) and 5 <= round(factor) <= 12
        assert np.abs(row).max() <= width / 2 + 1e-3


@pytest.fixture
def tone(monkeypatch):
    """Make the analogue classes send one tone at half their audio band, and return it."""
    sent = {}

    def programme(draw, top, shares):
        sent["frequency"] = top / 2
        sent["audio"] = 2**0.5 * torch.sin(torch.pi * top * draw.time)
        return sent["audio"]

    monkeypatch.setattr(analogue, "_programme", programme)
    return sent


def likeness(received, sent):
    return min(np.corrcoef(pair)[0, 1] for pair in zip(received, sent.numpy(), strict=True))


def test_a_discriminator_recovers_the_audio_of_fm(tone):
    assert likeness(frequencies(analogue.fm(draw(8)).samples), tone["audio"][:, 1:]) > 0.99


def test_an_envelope_detector_recovers_the_audio_of_am(tone):
    envelope = receive(analogue.am(draw(8)).samples.numpy(), blocks.complex_to_mag())
    assert likeness(envelope.reshape(8, -1), tone["audio"]) > 0.999


def test_ssb_turns_a_tone_into_one_line_with_no_carrier_or_mirror(tone):
    envelope = receive(analogue.ssb(draw(8)).samples.numpy(), blocks.complex_to_mag())
    assert envelope.reshape(8, -1)[:, 500:-500].std(1).max() < 0.02
