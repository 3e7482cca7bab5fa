"""The baseband that comes with an emission."""

import numpy as np
import pytest


def error_db(emission, air, clean):
    """Of the first stretch, against the clean signal moved to 0 Hz and interpolated."""
    stretch = emission.stretches[0]
    index = np.arange(len(clean))
    centred = clean * np.exp(-2j * np.pi * emission.offset_hz / air.rate * index)
    times = (
        stretch.sample_start + np.arange(len(stretch.samples)) * air.rate / stretch.sample_rate_hz
    )
    truth, found = np.interp(times, index, centred)[stretch.active], stretch.samples[stretch.active]
    truth *= np.exp(1j * np.angle(np.vdot(truth, found)))
    return 10 * np.log10(np.sum(np.abs(found - truth) ** 2) / np.sum(np.abs(truth) ** 2))


@pytest.mark.parametrize("offset_hz", [-301_234, -300_700, 3e3, 470e3])
def test_a_stretch_is_the_signal_without_its_neighbour_or_dc(make_air, offset_hz):
    air, clean = make_air(), make_air(noise=0)
    clean.add(clean.linear(20e3, 0.3), offset_hz, 0.1, 45, width_hz=23e3)
    air.add(air.linear(20e3, 0.6), offset_hz - 31e3, 0, 50, width_hz=23e3)
    air.samples += clean.samples + 20
    _, emission = air.detect()
    (stretch,) = emission.stretches
    assert 2.5 <= stretch.sample_rate_hz / emission.bandwidth_hz < 4
    assert 0 < stretch.active.start < stretch.active.stop < len(stretch.samples)
    assert error_db(emission, air, clean.samples) < -30


def test_a_wide_signal_keeps_the_input_rate(make_air):
    air = make_air().add_flat(1e5, 5e5, 0.2, 0.1)
    (emission,) = air.detect()
    assert emission.stretches[0].sample_rate_hz == air.rate


def test_am_at_0_hz_keeps_its_carrier(make_air):
    air, clean = make_air(100e3, 2), make_air(100e3, 2, noise=0)
    audio = clean.linear(6e3, 2).real
    clean.add((1 + 0.3 * audio / audio.std()) * np.exp(1j), 0, snr_db=30)
    air.samples += clean.samples
    (emission,) = air.detect()
    assert error_db(emission, air, clean.samples) < -25


def test_a_narrow_stretch_outlasts_the_history(make_air):
    air, clean = make_air(48e3, 30), make_air(48e3, 30, noise=0)
    clean.add(clean.linear(1200, 29), 9e3, 0.5, 40, width_hz=1400)
    air.samples += clean.samples
    (emission,) = air.detect()
    (stretch,) = emission.stretches
    assert (stretch.active.stop - stretch.active.start) / stretch.sample_rate_hz > 28.9
    assert error_db(emission, air, clean.samples) < -30
