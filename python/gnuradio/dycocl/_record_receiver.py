"""The receiving end of a monitor's `emissions` port."""

import threading
from collections.abc import Callable

import pmt
from gnuradio import gr
from gnuradio.dycocl._lifetime import KeptAlive, stopped_blocks
from gnuradio.dycocl._messages import EMISSIONS, from_message

from dycocl.recognition.record import Record


class RecordReceiver(KeptAlive, gr.basic_block):
    """Hands each record to `on_record`, and complains of any message that fails."""

    def __init__(self, name: str, on_record: Callable[[Record], None]) -> None:
        super().__init__(name=name, in_sig=None, out_sig=None)
        self._on_record = on_record
        self._complain = gr.logger(name).warn
        self.message_port_register_in(pmt.intern(EMISSIONS))
        self.set_msg_handler(pmt.intern(EMISSIONS), self._on_message)
        self._lock = threading.Lock()
        self.keep_alive()

    def stop(self) -> bool:
        super().stop()
        self.take_queued()
        return True

    def take_queued(self) -> None:
        """The messages that the scheduler has abandoned."""
        with self._lock:
            while not self.empty_p(pmt.intern(EMISSIONS)):
                self._on_message(self.delete_head_nowait(pmt.intern(EMISSIONS)))

    def _on_message(self, message: pmt.pmt_base) -> None:
        try:
            self._on_record(from_message(message))
        except Exception as error:  # one that escaped would end this block's thread
            self._complain(f"dropped a message: {error}")


def serve_stopped_receivers() -> None:
    """For a monitor to call after publishing.

    A receiver's thread ends when the flowgraph is stopped, or when the first of its senders is
    done. Either may be before a monitor's last records.
    """
    for block in stopped_blocks():
        if isinstance(block, RecordReceiver):
            block.take_queued()
