"""The receiving end of a monitor's `emissions` port."""

import atexit
from collections.abc import Callable

import pmt
from gnuradio import gr
from gnuradio.dycocl._messages import from_message

from dycocl.recognition.record import Record

PORT = "emissions"


class RecordReceiver(gr.basic_block):
    """Hands each record to `on_record`, and complains of any message that fails."""

    def __init__(self, name: str, on_record: Callable[[Record], None]) -> None:
        super().__init__(name=name, in_sig=None, out_sig=None)
        self._on_record = on_record
        self._complain = gr.logger(name).warn
        self.message_port_register_in(pmt.intern(PORT))
        self.set_msg_handler(pmt.intern(PORT), self._on_message)
        # A monitor that is stopped ends its open emissions, after this block's thread has gone.
        # The registration also keeps Python from collecting the block while a flowgraph uses it.
        atexit.register(self.stop)

    def stop(self) -> bool:
        """Take the messages that are still queued, which the scheduler would abandon."""
        while not self.empty_p(pmt.intern(PORT)):
            self._on_message(self.delete_head_nowait(pmt.intern(PORT)))
        return True

    def _on_message(self, message: pmt.pmt_base) -> None:
        try:
            self._on_record(from_message(message))
        except Exception as error:  # one that escaped would end this block's thread
            self._complain(f"dropped a message: {error}")
