"""Modulators that carry data."""

from math import ceil

import numpy as np
from gnuradio import analog, blocks, digital, fft, filter
from gnuradio.dycocl.scenes.waveform import Waveform, byte_source, float_source, run
from numpy.random import Generator
from numpy.typing import NDArray

LEAST_SYMBOLS = 200
LEAST_QAM_SYMBOLS = 1000
LEAST_OFDM_SYMBOLS = 20  # with 52 carriers or more, over 1,000 constellation points
LEAST_CHIRPS = 20  # the shortest LoRa packet: its preamble and one block of data

_LINEAR_OVERSAMPLING = 4
_FILTER_SYMBOLS = 32  # more than generic_mod's filter holds back


def bpsk(count: int, rng: Generator) -> Waveform:
    return _linear(digital.constellation_bpsk(), count, rng)


def qpsk(count: int, rng: Generator) -> Waveform:
    """Plain QPSK, or one time in four pi/4-DQPSK."""
    if rng.random() < 0.75:
        return _linear(digital.constellation_qpsk(), count, rng)
    circle = _constellation(np.exp(2j * np.pi * np.arange(8) / 8))
    return _linear(circle, count, rng, steps=(1, 3, 5, 7))


def psk8(count: int, rng: Generator) -> Waveform:
    return _linear(digital.constellation_8psk(), count, rng)


def oqpsk(count: int, rng: Generator) -> Waveform:
    lag = _LINEAR_OVERSAMPLING // 2
    aligned = _linear(digital.constellation_qpsk(), count, rng).samples
    return Waveform(aligned.real + 1j * np.roll(aligned.imag, lag), _LINEAR_OVERSAMPLING)


def qam(order: int, count: int, rng: Generator) -> Waveform:
    square = digital.qam_constellation(order, differential=False)
    return _linear(square, count, rng, least=LEAST_QAM_SYMBOLS)


def ask4(count: int, rng: Generator) -> Waveform:
    """Four even amplitudes of one phase, from nothing or from one step above it."""
    return _linear(_constellation(np.arange(4.0) + rng.integers(2)), count, rng)


def ook(count: int, rng: Generator) -> Waveform:
    """NRZ, Manchester or PWM with rounded edges. Its symbol is the shortest pulse."""
    oversampling = 16
    codes = ([[0], [1]], [[0, 1], [1, 0]], [[1, 0, 0], [1, 1, 0]])
    code = np.array(codes[rng.integers(len(codes))])
    edge = filter.firdes.gaussian(1, oversampling, rng.uniform(0.5, 1.5), 2 * oversampling)
    symbols = _symbols(count, oversampling, LEAST_SYMBOLS * code.shape[1])
    chips = code[rng.integers(2, size=symbols + 1)].ravel()[: symbols + 1]
    chips[0] = 1
    samples = run(
        float_source(chips),
        filter.interp_fir_filter_fff(oversampling, np.convolve(edge, np.ones(oversampling))),
        blocks.float_to_complex(),
    )
    return Waveform(samples[oversampling:][: symbols * oversampling], oversampling)


def fsk2(count: int, rng: Generator) -> Waveform:
    """GMSK, GFSK, plain FSK from MSK up, or two tones far apart."""
    shape, index = (
        (analog.cpm.GAUSSIAN, 0.5),
        (analog.cpm.GAUSSIAN, rng.uniform(0.32, 1.0)),
        (analog.cpm.LREC, rng.uniform(0.5, 2.0)),
        (analog.cpm.LREC, rng.uniform(2.0, 12.0)),
    )[rng.integers(4)]
    return _continuous_phase(2, shape, index, count, rng)


def fsk4(count: int, rng: Generator) -> Waveform:
    """Smooth and narrow like C4FM, Gaussian, or four plain tones."""
    shape, index = (
        (analog.cpm.LRC, rng.uniform(0.25, 0.33)),
        (analog.cpm.GAUSSIAN, rng.uniform(0.3, 1.0)),
        (analog.cpm.LREC, rng.uniform(0.5, 2.0)),
    )[rng.integers(3)]
    return _continuous_phase(4, shape, index, count, rng)


def ofdm(count: int, rng: Generator) -> Waveform:
    """52 to 600 carriers with pilots, an empty centre and a cyclic prefix."""
    size, used = ((128, 52), (256, 108), (512, 200), (1024, 300), (2048, 600))[rng.integers(5)]
    length = size + size // int(rng.choice([4, 8, 16]))
    points = digital.qam_constellation(int(rng.choice([4, 16, 64])), differential=False).points()
    pilot_spacing = rng.integers(6, 15)
    symbols = _symbols(count, length, LEAST_OFDM_SYMBOLS)

    carriers = np.r_[-used // 2 : 0, 1 : used // 2 + 1]
    pilots = carriers[::pilot_spacing]
    grid = np.zeros((symbols, size), dtype=complex)
    grid[:, carriers] = rng.choice(points, (symbols, used)) / np.std(points)
    grid[:, pilots] = rng.choice([-1, 1], (symbols, len(pilots)))
    samples = run(
        blocks.vector_source_c(grid.ravel().tolist(), vlen=size),
        fft.fft_vcc(size, False, []),
        digital.ofdm_cyclic_prefixer(size, length, size // 32),
    )
    return Waveform(samples, length)


def css(count: int, rng: Generator) -> Waveform:
    """A LoRa packet of spreading factor 7 to 10. Its symbol is a chirp."""
    oversampling = 2
    chips = 2 ** int(rng.integers(7, 11))
    length = chips * oversampling
    chirps = _symbols(count, length, LEAST_CHIRPS)

    def sweeps(shifts: NDArray) -> NDArray:
        return ((np.arange(length) / length + shifts[:, None] / chips) % 1 - 0.5).ravel()

    preamble = sweeps(np.array([0] * 8 + [8, 16]))
    downward = -sweeps(np.zeros(3))[: length * 9 // 4]
    sweep = np.concatenate([preamble, downward, sweeps(rng.integers(chips, size=chirps))])
    oscillator = blocks.vco_c(oversampling, 2 * np.pi, 1)
    return Waveform(run(float_source(sweep[: chirps * length]), oscillator), length)


def _symbols(count: int, samples_per_symbol: int, least: int) -> int:
    return max(ceil(count / samples_per_symbol), least)


def _constellation(points: NDArray) -> digital.constellation:
    return digital.constellation_calcdist(points.astype(complex).tolist(), [], 1, 1)


def _linear(
    constellation: digital.constellation,
    count: int,
    rng: Generator,
    least: int = LEAST_SYMBOLS,
    steps: tuple[int, ...] | None = None,
) -> Waveform:
    """Root-raised-cosine pulses. With `steps`, each symbol moves on by one of them."""
    modulator = digital.generic_mod(
        constellation,
        differential=steps is not None,
        samples_per_symbol=_LINEAR_OVERSAMPLING,
        excess_bw=rng.uniform(0.2, 0.6),
        truncate=True,
    )
    symbols = _symbols(count, _LINEAR_OVERSAMPLING, least)
    values = rng.choice(steps or range(constellation.arity()), symbols + _FILTER_SYMBOLS)
    bits = np.unpackbits(values.astype(np.uint8)[:, None], axis=1)
    samples = run(byte_source(np.packbits(bits[:, -modulator.bits_per_symbol() :])), modulator)
    return Waveform(samples[: symbols * _LINEAR_OVERSAMPLING], _LINEAR_OVERSAMPLING)


def _continuous_phase(
    order: int, shape: analog.cpm.cpm_type, index: float, count: int, rng: Generator
) -> Waveform:
    oversampling = 4 * ceil(index * (order - 1) / 2 + 1)
    pulse_symbols = {analog.cpm.LREC: 1, analog.cpm.LRC: 2, analog.cpm.GAUSSIAN: 4}[shape]
    bandwidth_time = rng.uniform(0.3, 0.5) if order == 2 else rng.uniform(0.5, 1.0)
    modulator = digital.cpmmod_bc(shape, index, oversampling, pulse_symbols, bandwidth_time)
    symbols = _symbols(count, oversampling, LEAST_SYMBOLS)
    levels = 2 * rng.integers(order, size=symbols) - (order - 1)
    return Waveform(run(byte_source(levels), modulator), oversampling)
