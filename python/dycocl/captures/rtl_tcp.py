"""A client for rtl_tcp, the network server of the RTL-SDR.

The server greets with 12 bytes and then streams cu8 samples. It obeys commands of one code byte
and a big-endian 32-bit value, and never answers them, not even to refuse one.
"""

import socket
import struct
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

from dycocl.captures.formats import SampleFormat
from dycocl.captures.piece import Piece, live_piece_samples
from dycocl.captures.receiver import SILENCE_LIMIT_S
from dycocl.errors import CaptureError
from dycocl.tuning import Tuning
from dycocl.units import format_hz

SCHEME = "rtl_tcp://"
DEFAULT_PORT = 1234
_MAGIC, _GREETING_BYTES = b"RTL0", 12
_SET_FREQUENCY, _SET_RATE, _SET_MANUAL_GAIN, _SET_GAIN_TENTHS_DB = 1, 2, 3, 4
_VALUE_LIMIT = 1 << 32
_FORMAT = SampleFormat.named("cu8")


class RtlTcpRadio:
    """One connection to `rtl_tcp://HOST[:PORT]`. A gain of None is automatic."""

    def __init__(self, url: str, sample_rate_hz: float, gain_db: float | None = None) -> None:
        self._url = url
        self._rate_hz = rate_hz = round(sample_rate_hz)
        # At any other rate the server would silently keep its old one.
        if not (225_000 < rate_hz <= 300_000 or 900_000 < rate_hz <= 3_200_000):
            raise CaptureError(
                f"an RTL-SDR cannot sample at {format_hz(rate_hz)};"
                " give a --rate from 226k to 300k or from 901k to 3.2M"
            )
        with self._faults_named(), ExitStack() as opened:
            address = _address(url)
            self._socket = opened.enter_context(socket.create_connection(address, SILENCE_LIMIT_S))
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._stream = opened.enter_context(self._socket.makefile("rb"))
            if not self._receive(_GREETING_BYTES).startswith(_MAGIC):
                raise CaptureError(f"{url}: this is not an rtl_tcp server")
            self._send(_SET_RATE, rate_hz)
            self._send(_SET_MANUAL_GAIN, gain_db is not None)
            if gain_db is not None:
                self._send(_SET_GAIN_TENTHS_DB, round(gain_db * 10) % _VALUE_LIMIT)  # signed
            self._opened = opened.pop_all()

    def tune(self, centre_hz: float | None) -> Tuning:
        if centre_hz is None:
            return Tuning(float(self._rate_hz))
        if round(centre_hz) >= _VALUE_LIMIT:
            raise CaptureError(f"rtl_tcp cannot tune as high as {format_hz(centre_hz)}")
        with self._faults_named():
            self._send(_SET_FREQUENCY, round(centre_hz))
        return Tuning(float(self._rate_hz), float(round(centre_hz)))

    def read(self) -> Piece:
        with self._faults_named():
            data = self._receive(live_piece_samples(self._rate_hz) * _FORMAT.bytes_per_sample)
        return Piece(_FORMAT.decode(data))

    def close(self) -> None:
        self._opened.close()

    def _send(self, code: int, value: int) -> None:
        self._socket.sendall(struct.pack(">BI", code, value))

    def _receive(self, size: int) -> bytes:
        if len(data := self._stream.read(size)) < size:
            raise CaptureError(f"{self._url}: the server closed the connection")
        return data

    @contextmanager
    def _faults_named(self) -> Iterator[None]:
        try:
            yield
        except ConnectionRefusedError as error:
            raise CaptureError(f"{self._url}: connection refused; is rtl_tcp running?") from error
        except TimeoutError as error:
            raise CaptureError(
                f"{self._url}: no answer in {SILENCE_LIMIT_S:g} s"
                " (rtl_tcp serves one client at a time)"
            ) from error
        except OSError as error:
            raise CaptureError(f"{self._url}: {error.strerror}") from error


def _address(url: str) -> tuple[str, int]:
    try:
        parts = urlsplit("//" + url.removeprefix(SCHEME))  # an underscore is not legal in a scheme
        if parts.hostname:
            return parts.hostname.encode("idna").decode(), parts.port or DEFAULT_PORT
    except ValueError:
        pass
    raise CaptureError(f"{url!r} is not of the form {SCHEME}HOST:PORT")
