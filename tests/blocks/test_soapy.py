from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

gr = pytest.importorskip("gnuradio.gr")
from gnuradio import blocks  # noqa: E402
from gnuradio.dycocl import _soapy  # noqa: E402

from dycocl.errors import CaptureError  # noqa: E402
from dycocl.tuning import Tuning  # noqa: E402

RATE_HZ = 50_000
OVERFLOW_AT = 30_123


def span(low, high):
    return SimpleNamespace(minimum=lambda: low, maximum=lambda: high)


class FakeDevice(blocks.vector_source_c):
    """Gives a counting ramp, tagged as the Soapy source tags a start and an overflow."""

    def __init__(self, make_tag):
        tags = [make_tag(offset, "rx_rate", float(RATE_HZ)) for offset in (0, OVERFLOW_AT)]
        super().__init__(np.arange(65_536).tolist(), False, 1, tags)
        self.set_output_multiple(1)  # with tags, a vector source would send all or nothing
        self.settings = {}
        for name in ("sample_rate", "gain_mode", "gain", "frequency"):
            setattr(self, f"set_{name}", lambda _, value, n=name: self.settings.update({n: value}))
        self.has_gain_mode = lambda _: True
        self.get_sample_rate = lambda _: self.settings["sample_rate"] + 1
        self.get_frequency = lambda _: self.settings["frequency"] + 2
        self.get_gain_range = lambda _: span(0, 49.6)
        self.get_frequency_range = lambda _: [span(24e6, 1766e6)]


@pytest.fixture
def device(monkeypatch, make_tag):
    device = FakeDevice(make_tag)
    monkeypatch.setattr(_soapy.soapy, "source", lambda *arguments: device)
    monkeypatch.setattr(_soapy, "SILENCE_LIMIT_S", 0.5)
    return device


@pytest.mark.parametrize(
    ("gain_db", "settings"), [(None, {"gain_mode": True}), (30, {"gain_mode": False, "gain": 30})]
)
def test_the_tuning_is_what_the_device_reached(device, gain_db, settings):
    with closing(_soapy.SoapyRadio("driver=fake", RATE_HZ, gain_db)) as radio:
        assert radio.tune(100e6) == Tuning(RATE_HZ + 1, 100e6 + 2)
    assert device.settings == {"sample_rate": RATE_HZ, "frequency": 100e6} | settings


def test_an_overflow_is_marked_and_silence_is_an_error(device):
    starts, last = [], None
    with (
        closing(_soapy.SoapyRadio("driver=fake", RATE_HZ)) as radio,
        pytest.raises(CaptureError, match="no samples"),
    ):
        while True:
            samples, tuning = radio.read()
            if tuning:
                starts.append(samples[0])
            else:
                assert samples[0] == last + 1
            last = samples[-1]
    assert starts[-1] == OVERFLOW_AT
    assert last == 65_535


def test_settings_out_of_range(device):
    with pytest.raises(CaptureError, match=r"--gain must be from 0 to 49\.6 dB"):
        _soapy.SoapyRadio("driver=fake", RATE_HZ, 60)
    with (
        closing(_soapy.SoapyRadio("driver=fake", RATE_HZ)) as radio,
        pytest.raises(CaptureError, match="covers 24 MHz to 1766 MHz"),
    ):
        radio.tune(2.4e9)


def test_a_missing_radio_is_named_with_its_cure():
    with pytest.raises(CaptureError, match=r"driver=absent: cannot open the radio.*module"):
        _soapy.SoapyRadio("driver=absent", RATE_HZ)
