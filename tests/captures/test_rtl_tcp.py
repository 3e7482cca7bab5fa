import socket
import threading
import time
from contextlib import closing, suppress
from datetime import datetime, timezone

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dycocl.captures import receiver, rtl_tcp
from dycocl.captures.receiver import Receiver
from dycocl.captures.rtl_tcp import RtlTcpRadio
from dycocl.errors import CaptureError
from dycocl.schedule import Schedule
from dycocl.tuning import Tuning
from rtl_tcp_server import RtlTcpServer


def centre_as_samples(centre_hz, start, count):
    return bytes([centre_hz // 1_000_000, 0]) * count


def centres_in(samples):
    return set(np.unique(samples.real + 1) * 128e6)


def listen(server, schedule, notify=pytest.fail):
    return closing(Receiver(lambda: RtlTcpRadio(server.url, 2.4e6), schedule, notify).pieces())


@pytest.mark.parametrize(
    ("gain_db", "gain_settings"),
    [(None, {3: 0}), (49.6, {3: 1, 4: 496}), (-1.0, {3: 1, 4: 2**32 - 10})],
)
def test_settings_reach_the_server(gain_db, gain_settings):
    with (
        RtlTcpServer(centre_as_samples) as server,
        closing(RtlTcpRadio(server.url, 2.4e6, gain_db)) as radio,
    ):
        assert radio.tune(None) == Tuning(2.4e6, None)
        assert radio.tune(144e6) == Tuning(2.4e6, 144e6)
        while centres_in(radio.read().samples) != {144e6}:
            pass
    assert server.settings == {1: 144_000_000, 2: 2_400_000} | gain_settings


def test_samples_queued_before_a_retune_are_left_out():
    began, steps = datetime.now(timezone.utc), []
    schedule = Schedule([50e6, 60e6], dwell_s=0.2)
    with RtlTcpServer(centre_as_samples) as server, listen(server, schedule) as pieces:
        for samples, tuning in pieces:
            if tuning and len(samples):
                assert began < tuning.utc < datetime.now(timezone.utc)
                steps.append(tuning.centre_hz)
                if len(steps) == 1:  # the link stalls for far longer than the settling time
                    server.link_up.clear()
                    time.sleep(0.8)
                    server.link_up.set()
            assert centres_in(samples) <= {steps[-1]}
            if len(steps) == 3:
                break
    assert steps == [50e6, 60e6, 50e6]


def test_a_restarted_server_is_found_and_tuned_again(monkeypatch):
    monkeypatch.setattr(receiver, "RETRY_S", 0.01)
    said = []
    first = RtlTcpServer(centre_as_samples)
    with listen(first, Schedule([50e6]), said.append) as pieces:
        with first:
            next(pieces)
        next(piece for piece in pieces if not len(piece.samples))
        with RtlTcpServer(centre_as_samples, first.port):
            samples, tuning = next(pieces)
    assert centres_in(samples) == {tuning.centre_hz} == {50e6}
    assert said == [f"{first.url}: the server closed the connection; retrying", "the radio is back"]


def test_absent_silent_and_foreign_servers(monkeypatch):
    monkeypatch.setattr(rtl_tcp, "SILENCE_LIMIT_S", 0.3)
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        url = f"rtl_tcp://127.0.0.1:{listener.getsockname()[1]}"
        with pytest.raises(CaptureError, match="is rtl_tcp running"):
            RtlTcpRadio(url, 2.4e6)

        listener.listen()
        with pytest.raises(CaptureError, match="one client at a time"):
            RtlTcpRadio(url, 2.4e6)
        listener.accept()[0].close()

        def greet():
            with listener.accept()[0] as client:
                client.sendall(b"220 mail service ready")

        threading.Thread(target=greet).start()
        with pytest.raises(CaptureError, match="not an rtl_tcp server"):
            RtlTcpRadio(url, 2.4e6)


def test_what_the_server_would_silently_ignore_is_refused():
    with RtlTcpServer(centre_as_samples) as server:
        with pytest.raises(CaptureError, match="cannot sample at 500 kHz"):
            RtlTcpRadio(server.url, 500e3)
        with (
            closing(RtlTcpRadio(server.url, 1e6)) as radio,
            pytest.raises(CaptureError, match="5800"),
        ):
            radio.tune(5.8e9)


@pytest.mark.parametrize("url", ["rtl_tcp://", "rtl_tcp://127.0.0.1:port", "rtl_tcp://a..b"])
def test_a_malformed_address(url):
    with pytest.raises(CaptureError, match="HOST:PORT"):
        RtlTcpRadio(url, 2.4e6)


@settings(derandomize=True, deadline=None)
@given(rest=st.text() | st.text("[]:@/.%-a1é\0"))
def test_any_address_is_read_or_refused(rest):
    with suppress(CaptureError):  # only parsed: nothing is connected to
        host, port = rtl_tcp._address(f"rtl_tcp://{rest}")
        assert host and host.isascii() and 0 < port < 1 << 16
