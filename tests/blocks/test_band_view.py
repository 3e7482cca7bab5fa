from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("gnuradio.gr")
pytest.importorskip("PyQt5")
import pmt
from gnuradio import blocks, dycocl, gr
from gnuradio.dycocl._messages import to_message
from gnuradio.dycocl.view import theme
from gnuradio.dycocl.view.history import History
from PyQt5.QtCore import QPoint, Qt
from PyQt5.QtTest import QTest
from PyQt5.QtWidgets import QApplication, QInputDialog

LATE_S = 0.2  # records come after the view has had all its samples, as at the end of a file


@pytest.fixture(scope="module", autouse=True)
def application():
    return QApplication.instance() or QApplication(["test", "-platform", "offscreen"])


def burst():
    """What the `record` fixture describes, within 0.6 s."""
    samples = np.random.default_rng(0).normal(0, 0.01, 1_200_000).view(complex)
    samples[200_000:300_000] += 1j ** np.arange(100_000)
    return samples


@pytest.fixture
def show(announce):
    def run(view, messages, samples=None, tags=()):
        flowgraph = gr.top_block()
        flowgraph.connect(
            blocks.vector_source_c(burst() if samples is None else samples, tags=tags), view
        )
        announce(flowgraph, messages, view, LATE_S)
        flowgraph.run()
        view.widget.resize(1000, 700)
        return view.widget.grab().toImage()

    return run


@pytest.mark.parametrize("tagged", [False, True])
def test_a_box_in_its_family_colour_lies_around_its_burst(show, make_tag, record, tagged):
    view = dycocl.band_view(0 if tagged else 1e6, history=0.6, fft_size=256)
    image = show(view, [to_message(record)], tags=[make_tag(0, "rx_rate", 1e6 if tagged else 5e6)])
    [box] = view.widget.boxes
    x, outline = round(box.outline.center().x()) + 1, box.outline.toRect()
    lit = [y for y in range(250, 680) if image.pixelColor(x, y).blue() > 200]
    inside = [y for y in lit if y > outline.top() - 2]  # above it lies the label
    assert inside[0] == pytest.approx(outline.top(), abs=4)
    assert inside[-1] == pytest.approx(outline.bottom(), abs=4)
    assert image.pixelColor(outline.left(), outline.center().y()) == theme.colour_of("BPSK")


def test_later_records_of_an_emission_replace_earlier_ones(show, record):
    view = dycocl.band_view(1e6, history=0.6)
    starts = [replace(record, id=number, state="start") for number in (record.id, 8)]
    show(view, [*map(to_message, starts), pmt.intern("malformed"), to_message(record)])
    ended, going_on = view.widget.boxes
    assert ended.record == record
    assert going_on.outline.bottom() == ended.outline.bottom()
    assert going_on.outline.height() > 3 * ended.outline.height()


def test_a_retune_tag_clears_the_boxes(show, make_tag, record):
    view = dycocl.band_view(1e6, history=0.6)
    show(view, [to_message(record)], tags=[make_tag(400_000, "rx_freq", 868e6)])
    assert view.widget.boxes == []


def test_setters_override_tags(show, make_tag, record):
    view = dycocl.band_view(history=0.6)
    view.set_sample_rate(1e6)
    view.set_centre_freq(433.92e6)
    show(view, [to_message(record)], tags=[make_tag(400_000, "rx_freq", 868e6)])
    assert len(view.widget.boxes) == 1


@pytest.mark.parametrize("settings", [(0, None), (1e6, None), (1e6, 1e15), (1e15, None)])
def test_nonsense_harms_nothing(show, record, settings):
    absurd = replace(record, sample_start=0, bandwidth_hz=1e308, label="<b>\n" * 999)
    samples = np.repeat([np.nan, np.inf, 0, 1], 10_000).astype(complex)
    assert not show(dycocl.band_view(*settings), [to_message(absurd)], samples).isNull()


def test_it_runs_without_a_monitor():
    flowgraph = gr.top_block()
    flowgraph.connect(blocks.vector_source_c([0] * 1000), dycocl.band_view(1e6))
    flowgraph.run()


@pytest.mark.parametrize("setting", [{"history": 0}, {"fft_size": 3}, {"sample_rate": -1}])
def test_impossible_settings_are_refused(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        dycocl.band_view(**setting)


def test_samples_come_in_long_pieces_so_that_rests_do_not_stall_the_source(monkeypatch):
    lengths = []
    monkeypatch.setattr(History, "add_samples", lambda _, samples: lengths.append(len(samples)))
    flowgraph, size = gr.top_block(), gr.sizeof_gr_complex
    head = blocks.head(size, 2**21)
    flowgraph.connect(blocks.null_source(size), head, dycocl.band_view(1e6))
    for _ in ("first run", "restart"):
        lengths.clear()
        head.reset()
        flowgraph.run()
        assert sum(lengths) == 2**21
        assert max(lengths) > 2**14


def test_a_click_on_a_box_sends_its_name_to_the_monitor(announce, record, monkeypatch):
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: (" door bell ", True))
    view, store = dycocl.band_view(1e6, history=1), blocks.message_debug()
    flowgraph = gr.top_block()
    flowgraph.connect(blocks.vector_source_c(burst()), view)
    announce(flowgraph, [to_message(record)], view, LATE_S)
    flowgraph.msg_connect(view, "commands", store, "store")
    flowgraph.run()
    view.widget.grab()
    [box] = view.widget.boxes
    for point in (QPoint(1, 1), box.outline.center().toPoint()):
        QTest.mouseClick(view.widget, Qt.MouseButton.LeftButton, pos=point)
    port = pmt.intern("store")
    assert pmt.to_python(store.delete_head_nowait(port)) == {"teach": "door bell", "id": record.id}
    assert store.empty_p(port)
