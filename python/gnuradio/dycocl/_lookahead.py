"""A frame for Python blocks that need to see far ahead in their input, and to see where it ends.

GNU Radio offers neither: buffers hold a few thousand samples, and a block is stopped without
notice once its input is done. So such a block runs inside a hierarchical one, behind a copy block
with a large buffer, whose own finishing shows that the stream has ended.
"""

import time
import traceback
from collections.abc import Sequence
from typing import Any

import numpy as np
import pmt
from gnuradio import gr
from gnuradio.dycocl._lifetime import KeptAlive
from gnuradio.dycocl._messages import COMMANDS, from_command
from gnuradio.dycocl._streams import (
    OUTPUT_SAMPLES,
    WORK_DONE,
    Samples,
    forget_buffer_size,
    large_buffer,
)

POLL_S = 0.002


class LookaheadWork(KeptAlive, gr.basic_block):
    """The Python part. Unconsumed input is shown again, at the next call, with what came since."""

    def __init__(
        self, name: str, buffer_samples: int, *, has_output: bool, message_ports: Sequence[str]
    ) -> None:
        super().__init__(name, [np.complex64], [np.complex64] if has_output else None)
        self.has_output = has_output
        self.message_ports = message_ports
        self.buffer = large_buffer(buffer_samples)
        if has_output:
            self.set_min_output_buffer(0, OUTPUT_SAMPLES)
        self.log = gr.logger(name)
        for port in message_ports:
            self.message_port_register_out(pmt.intern(port))
        self.message_port_register_in(pmt.intern(COMMANDS))
        self.set_msg_handler(pmt.intern(COMMANDS), self._on_command)
        self.keep_alive()

    def advance(self, samples: Samples, output: Samples | None, has_ended: bool) -> int:
        """Return how many of `samples` to consume; as many must have been written to `output`.

        `has_ended` says that no samples will follow these.
        """
        raise NotImplementedError

    def forecast(self, noutput_items: int, ninputs: int) -> list[int]:
        return [1]

    def general_work(self, input_items: list[Samples], output_items: list[Samples]) -> int:
        samples = input_items[0]
        feeder = self.buffer.detail()
        has_ended = feeder.done() and feeder.nitems_written(0) <= self.nitems_read(0) + len(samples)
        try:
            count = self.advance(samples, output_items[0] if output_items else None, has_ended)
        except Exception:  # Left alone, it would end this thread and hang the flowgraph.
            self.log.error(traceback.format_exc())
            return WORK_DONE
        if count == 0:
            time.sleep(POLL_S)
        self.consume(0, count)
        return count

    def stop(self) -> bool:
        forget_buffer_size(self.buffer)
        if self.has_output:
            forget_buffer_size(self)
        return super().stop()

    def obey(self, command: dict[str, Any]) -> None:
        """Carry out a message from port `commands`."""
        raise NotImplementedError

    def try_command(self, command: dict[str, Any]) -> None:
        """Log a failure, since raising from a handler or a GUI's callback would end the program."""
        try:
            self.obey(command)
        except Exception as error:
            self.log.error(f"command not carried out: {error}")

    def _on_command(self, message: pmt.pmt_base) -> None:
        try:
            command = from_command(message)
        except ValueError as error:
            self.log.error(str(error))
        else:
            self.try_command(command)


class LookaheadBlock(gr.hier_block2):
    """What users connect: one complex input, port `commands`, and the outputs of `work`."""

    def __init__(self, work: LookaheadWork) -> None:
        stream = gr.io_signature(1, 1, gr.sizeof_gr_complex)
        super().__init__(
            work.name(), stream, stream if work.has_output else gr.io_signature(0, 0, 0)
        )
        self.connect(self, work.buffer, work)
        if work.has_output:
            self.connect(work, self)
        self.message_port_register_hier_in(COMMANDS)
        self.msg_connect(self, COMMANDS, work, COMMANDS)
        for port in work.message_ports:
            self.message_port_register_hier_out(port)
            self.msg_connect(work, port, self, port)
