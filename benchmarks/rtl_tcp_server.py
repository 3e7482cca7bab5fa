"""A stand-in for rtl_tcp on loopback, for tests and benchmarks.

Like the real server, it greets one client at a time, sends whole USB transfers as the sample
clock fills them, queues them when the link stalls, never answers a command, and keeps its
settings from one client to the next.
"""

import contextlib
import queue
import select
import socket
import struct
import threading
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

TRANSFER_SAMPLES = 131_072  # librtlsdr's default buffer
GREETING = struct.pack(">4sII", b"RTL0", 5, 29)  # an R820T tuner, and its count of gain steps
SET_FREQUENCY, SET_RATE = 1, 2
POLL_S = 0.05

# (centre in Hz, index of the first sample, count) -> cu8 bytes
Air = Callable[[int, int, int], bytes]


def to_cu8(samples: NDArray[np.complexfloating]) -> bytes:
    components = samples.astype(np.complex64).view(np.float32)
    return np.clip(np.round(127.5 + 127.5 * components), 0, 255).astype(np.uint8).tobytes()


class RtlTcpServer:
    """Serves `air` while it is entered as a context."""

    def __init__(self, air: Air, port: int = 0) -> None:
        self._air = air
        self._listener = socket.create_server(("127.0.0.1", port))
        self.port = self._listener.getsockname()[1]
        self.url = f"rtl_tcp://127.0.0.1:{self.port}"
        self.settings = {SET_FREQUENCY: 100_000_000, SET_RATE: 2_048_000}  # by command code
        self.transfer_ends_s: list[float] = []  # when each was filled, on the monotonic clock
        self.link_up = threading.Event()  # clear it to hold samples back
        self.link_up.set()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._serve)

    def __enter__(self) -> "RtlTcpServer":
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closing.set()
        self.link_up.set()
        self._thread.join()
        self._listener.close()

    def _serve(self) -> None:
        while not self._closing.is_set():
            if not select.select([self._listener], [], [], POLL_S)[0]:
                continue
            client, _ = self._listener.accept()
            transfers: queue.SimpleQueue[bytes] = queue.SimpleQueue()
            transfers.put(GREETING)
            threading.Thread(target=self._send, args=(client, transfers), daemon=True).start()
            with client, contextlib.suppress(OSError, struct.error):  # the client has gone
                self._sample(client, transfers)
            transfers.put(b"")

    def _sample(self, client: socket.socket, transfers: "queue.SimpleQueue[bytes]") -> None:
        """Commands take effect at once, so a transfer may hold samples of two frequencies."""
        transfer, clock_s = b"", time.monotonic()
        while not self._closing.is_set():
            rate_hz, filled = self.settings[SET_RATE], len(transfer) // 2
            count = TRANSFER_SAMPLES - filled
            wait_s = max(0.0, clock_s + count / rate_hz - time.monotonic())
            commanded = select.select([client], [], [], wait_s)[0]
            count = min(count, round((time.monotonic() - clock_s) * rate_hz))
            start = len(self.transfer_ends_s) * TRANSFER_SAMPLES + filled
            transfer += self._air(self.settings[SET_FREQUENCY], start, count)
            clock_s += count / rate_hz
            if filled + count == TRANSFER_SAMPLES:
                self.transfer_ends_s.append(clock_s)
                transfers.put(transfer)
                transfer = b""
            if commanded:
                code, value = struct.unpack(">BI", client.recv(5, socket.MSG_WAITALL))
                self.settings[code] = value

    def _send(self, client: socket.socket, transfers: "queue.SimpleQueue[bytes]") -> None:
        with contextlib.suppress(OSError):
            for transfer in iter(transfers.get, b""):
                self.link_up.wait()
                client.sendall(transfer)
