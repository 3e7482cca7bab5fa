"""The flowgraphs of the `demo` command."""

import signal

from gnuradio import blocks, dycocl, gr
from gnuradio.dycocl._messages import EMISSIONS
from gnuradio.dycocl._record_receiver import RecordReceiver
from gnuradio.dycocl.scenes import Scene

from dycocl.recognition.record import Record

CENTRE_HZ = 433.92e6


def listen(scene: Scene, model: str, device: str) -> list[Record]:
    """What the `monitor` block finds in one pass over the scene."""
    found: list[Record] = []
    monitor = dycocl.monitor(scene.sample_rate_hz, CENTRE_HZ, model, device)
    flowgraph = gr.top_block("demo")
    flowgraph.connect(blocks.vector_source_c(scene.samples.tolist()), monitor)
    flowgraph.msg_connect(monitor, EMISSIONS, RecordReceiver("demo", found.append), EMISSIONS)
    flowgraph.run()
    return found


def play(scene: Scene, model: str, device: str) -> None:
    """Repeat the scene in real time in a `band_view`, until its window closes or Ctrl-C."""
    from PyQt5.QtWidgets import QApplication  # `listen` needs no Qt

    application = QApplication(["gr-dycocl"])
    rate_hz = scene.sample_rate_hz
    monitor = dycocl.monitor(rate_hz, CENTRE_HZ, model, device, overload="drop", live=True)
    view = dycocl.band_view(rate_hz, CENTRE_HZ, history=len(scene.samples) / rate_hz)
    throttle = blocks.throttle(gr.sizeof_gr_complex, rate_hz)
    flowgraph = gr.top_block("demo")
    flowgraph.connect(blocks.vector_source_c(scene.samples.tolist(), repeat=True), throttle, view)
    flowgraph.connect(throttle, monitor)
    flowgraph.msg_connect(monitor, EMISSIONS, view, EMISSIONS)

    signal.signal(signal.SIGINT, lambda *_: application.quit())
    view.widget.show()
    flowgraph.start()
    application.exec()
    flowgraph.stop()
    flowgraph.wait()
