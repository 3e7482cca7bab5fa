import threading
import time

import numpy as np
import pytest


@pytest.fixture
def finish():
    """Runs a flowgraph to its end, and fails instead of hanging."""

    def run(flowgraph):
        thread = threading.Thread(target=flowgraph.wait, daemon=True)
        flowgraph.start()
        thread.start()
        thread.join(60)
        if thread.is_alive():
            flowgraph.stop()
            pytest.fail("the flowgraph hangs")

    return run


@pytest.fixture(scope="session")
def make_tag():
    import pmt
    from gnuradio import gr

    def tag(offset, key, value):
        value = value if isinstance(value, pmt.pmt_base) else pmt.to_pmt(value)
        return gr.tag_utils.python_to_tag((offset, pmt.intern(key), value, pmt.PMT_F))

    return tag


@pytest.fixture
def stuttering_source():
    """A block that sends each piece of samples after a pause, calling `between` in it."""
    from gnuradio import gr

    class Source(gr.sync_block):
        def __init__(self, pieces, pause_s, between=lambda: None):
            super().__init__("stuttering source", None, [np.complex64])
            self.pieces, self.pause_s, self.between = list(pieces), pause_s, between

        def work(self, input_items, output_items):
            if len(self.pieces[0]) == 0:
                del self.pieces[0]
                if not self.pieces:
                    return -1
                time.sleep(self.pause_s)
                self.between()
            sent, self.pieces[0] = np.split(self.pieces[0], [len(output_items[0])])
            output_items[0][: len(sent)] = sent
            return len(sent)

    return Source


@pytest.fixture
def announce():
    """Adds a block that sends `messages` to a receiver's `emissions` port, then finishes."""
    import pmt
    from gnuradio import blocks, gr

    class Announcer(gr.sync_block):
        def __init__(self, messages, delay_s):
            super().__init__("announcer", [np.complex64], None)
            self.messages, self.delay_s = messages, delay_s
            self.message_port_register_out(pmt.intern("emissions"))

        def work(self, input_items, output_items):
            time.sleep(self.delay_s)
            for message in self.messages:
                self.message_port_pub(pmt.intern("emissions"), message)
            return len(input_items[0])

    announcers = []  # a flowgraph does not keep its Python blocks alive

    def add(flowgraph, messages, receiver, delay_s=0):
        announcer = Announcer(messages, delay_s)
        announcers.append(announcer)
        flowgraph.connect(blocks.vector_source_c([0]), announcer)
        flowgraph.msg_connect(announcer, "emissions", receiver, "emissions")

    return add
