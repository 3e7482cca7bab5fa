"""The Qt widget that draws a band's history."""

import html

from gnuradio.dycocl.view import boxes, plots, theme
from gnuradio.dycocl.view.history import History, Snapshot
from PyQt5.QtCore import QEvent, QRectF, QSize, Qt, QTimerEvent, pyqtSignal
from PyQt5.QtGui import QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PyQt5.QtWidgets import QInputDialog, QSizePolicy, QToolTip, QWidget

from dycocl.recognition.record import Record
from dycocl.report.terminal import cells

_FRAME_MS = 80
_LEFT, _RIGHT, _BOTTOM = 58, 16, 14  # margins, in pixels
_HEADER_HEIGHT, _AXIS_HEIGHT = 40, 24
_SPECTRUM_SHARE = 0.18


class BandWidget(QWidget):
    """Repaints on a timer of its own, so a flowgraph never calls Qt or waits for it."""

    named = pyqtSignal(str, int)  # what the user called an emission, and its id

    def __init__(self, history: History) -> None:
        super().__init__()
        self._history = history
        self._revision = history.revision
        self.boxes: list[boxes.Box] = []  # as last drawn
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(720, 480)
        self.setSizePolicy(QSizePolicy.Expanding, QSizePolicy.Expanding)
        self.startTimer(_FRAME_MS)

    def sizeHint(self) -> QSize:
        return QSize(1200, 760)

    def timerEvent(self, event: QTimerEvent) -> None:
        if self._revision != self._history.revision:
            self._revision = self._history.revision
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.BACKGROUND)
            try:
                if snapshot := self._history.snapshot():
                    self._draw(painter, snapshot)
                else:
                    self._say(painter, "Waiting for samples and their rate")
            except Exception as error:  # PyQt would abort the process, flowgraph and all
                self._say(painter, f"Cannot draw this band: {error}")

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            under = (box.record for box in self.boxes if box.outline.contains(event.pos()))
            QToolTip.showText(event.globalPos(), "<hr>".join(map(_describe, under)), self)
            return True
        return super().event(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        under = [box for box in self.boxes if box.outline.contains(event.localPos())]
        if under and event.button() == Qt.MouseButton.LeftButton:
            record = min(under, key=lambda box: box.outline.width() * box.outline.height()).record
            facts = cells(record)
            question = f"Name for signals like this one, at {facts['Frequency']}:"
            name, is_confirmed = QInputDialog.getText(self, "Teach a signal", question)
            if is_confirmed and name.strip():
                self.named.emit(name.strip(), record.id)

    def _say(self, painter: QPainter, text: str) -> None:
        painter.setPen(theme.FAINT_TEXT)
        painter.drawText(self.rect(), theme.CENTRE, text)

    def _draw(self, painter: QPainter, snapshot: Snapshot) -> None:
        header, spectrum, axis, waterfall = self._areas()
        self.boxes = boxes.place_boxes(waterfall, snapshot)
        painter.setRenderHint(QPainter.SmoothPixmapTransform)
        plots.draw_header(painter, header, snapshot)
        plots.draw_spectrum(painter, spectrum, snapshot)
        plots.draw_frequency_axis(painter, axis, snapshot)
        plots.draw_waterfall(painter, waterfall, snapshot)
        boxes.draw_on_air(painter, spectrum, self.boxes)
        boxes.draw_boxes(painter, waterfall, self.boxes)

    def _areas(self) -> tuple[QRectF, QRectF, QRectF, QRectF]:
        width = self.width() - _LEFT - _RIGHT
        header = QRectF(_LEFT, 0, width, _HEADER_HEIGHT)
        spectrum = QRectF(_LEFT, header.bottom(), width, round(self.height() * _SPECTRUM_SHARE))
        axis = QRectF(_LEFT, spectrum.bottom(), width, _AXIS_HEIGHT)
        waterfall = QRectF(_LEFT, axis.bottom(), width, self.height() - axis.bottom() - _BOTTOM)
        return header, spectrum, axis, waterfall


def _describe(record: Record) -> str:
    known = [(heading, cell) for heading, cell in cells(record).items() if cell]
    return "<br>".join(f"{heading}: <b>{html.escape(cell)}</b>" for heading, cell in known)
