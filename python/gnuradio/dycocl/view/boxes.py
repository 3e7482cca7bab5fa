"""The labelled boxes over the emissions."""

from collections.abc import Iterator
from dataclasses import dataclass

from gnuradio.dycocl.view import theme
from gnuradio.dycocl.view.history import ROWS, Snapshot
from PyQt5.QtCore import QPoint, QRectF, QSizeF, Qt
from PyQt5.QtGui import QFontMetricsF, QPainter

from dycocl.recognition.record import Record
from dycocl.report.terminal import cells

_MARGIN = 2.5  # pixels around an emission, so that its box never hides it
_LABEL_HEIGHT = 17
_LABEL_PADDING = 5
_WIDEST_NAME = 160
_MOST_LABELS = 40
_SHORT_BOX = 3 * _LABEL_HEIGHT  # a label would hide too much of it


@dataclass(frozen=True)
class Box:
    record: Record
    outline: QRectF  # one that is still on the air reaches the top of the waterfall
    known_top: float  # as far as its latest record goes


def place_boxes(area: QRectF, snapshot: Snapshot) -> list[Box]:
    pixels_per_hz = area.width() / snapshot.tuning.sample_rate_hz
    pixels_per_sample = area.height() / (ROWS * snapshot.samples_per_row)
    oldest = snapshot.newest_sample - len(snapshot.rows) * snapshot.samples_per_row
    surroundings = area.adjusted(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN)
    boxes = []
    for record in snapshot.records:
        end = record.sample_start + record.sample_count
        known = (snapshot.newest_sample - end) * pixels_per_sample
        top = known if record.state == "end" else 0
        bottom = (snapshot.newest_sample - max(record.sample_start, oldest)) * pixels_per_sample
        outline = QRectF(
            area.center().x() + (record.offset_hz - record.bandwidth_hz / 2) * pixels_per_hz,
            area.top() + top,
            record.bandwidth_hz * pixels_per_hz,
            bottom - top,
        ).adjusted(-_MARGIN, -_MARGIN, _MARGIN, _MARGIN)
        if bottom > 0 and outline.intersects(area):
            boxes.append(Box(record, outline & surroundings, area.top() + known - _MARGIN))
    return boxes


def draw_on_air(painter: QPainter, spectrum: QRectF, boxes: list[Box]) -> None:
    """Tint the spectrum where an emission is still going on."""
    for box in boxes:
        if box.record.state != "end":
            colour = theme.colour_of(box.record.modulation)
            band = QRectF(
                box.outline.left(), spectrum.top(), box.outline.width(), spectrum.height()
            )
            painter.fillRect(band & spectrum, theme.faded(colour, 0.13))
            painter.fillRect(band.adjusted(0, 0, 0, 2 - band.height()) & spectrum, colour)


def draw_boxes(painter: QPainter, area: QRectF, boxes: list[Box]) -> None:
    """Older emissions are labelled first, so that labels hold still as new ones come."""
    painter.save()
    painter.setClipRect(area)
    for box in boxes:
        _draw_outline(painter, box)
    painter.setRenderHint(QPainter.Antialiasing)
    taken = [box.outline for box in boxes[-_MOST_LABELS:] if box.outline.height() < _SHORT_BOX]
    for box in boxes[-_MOST_LABELS:]:
        _draw_label(painter, area, box, taken)
    painter.restore()


def place_label(size: QSizeF, outline: QRectF, area: QRectF, taken: list[QRectF]) -> QRectF | None:
    """The first place by a box that is not taken, if there is one."""
    for left, top in _label_corners(size, outline & area):
        left = min(max(left, area.left()), area.right() - size.width())
        label = QRectF(round(left), round(top), size.width(), size.height())
        roomy = label.adjusted(-2, -1, 2, 1)
        inside = area.top() <= label.top() and label.bottom() <= area.bottom()
        if inside and not any(map(roomy.intersects, taken)):
            return label
    return None


def _label_corners(size: QSizeF, outline: QRectF) -> Iterator[tuple[float, float]]:
    """Above the box, else down its length, else below it."""
    left, step = outline.center().x() - size.width() / 2, size.height() + 4
    yield left, outline.top() - size.height() - 2
    for line in range(int(outline.height() // step)):
        yield left, outline.top() + 4 + line * step
    yield left, outline.bottom() + 2


def _draw_outline(painter: QPainter, box: Box) -> None:
    """Faint where an emission is only presumed to go on."""
    colour, whole = theme.colour_of(box.record.modulation), box.outline.toRect()
    painter.setPen(theme.faded(colour, 0.45))
    painter.drawRect(whole)
    painter.setPen(colour)
    if box.record.state == "end":
        painter.drawRect(whole)
    elif (top := round(max(box.known_top, whole.top()))) < whole.bottom():
        left, right, bottom = whole.left(), whole.right() + 1, whole.bottom() + 1
        corners = (left, top), (left, bottom), (right, bottom), (right, top)
        painter.drawPolyline(*(QPoint(*corner) for corner in corners))


def _draw_label(painter: QPainter, area: QRectF, box: Box, taken: list[QRectF]) -> None:
    record = box.record
    bold, plain = theme.font(bold=True), theme.font(10)
    facts = cells(record)
    name = QFontMetricsF(bold).elidedText(
        facts["Signal"], Qt.TextElideMode.ElideRight, _WIDEST_NAME
    )
    detail = f" {facts['Conf.']}".rstrip()
    width = QFontMetricsF(bold).horizontalAdvance(name) + 2 * _LABEL_PADDING
    width += QFontMetricsF(plain).horizontalAdvance(detail)
    if label := place_label(QSizeF(width, _LABEL_HEIGHT), box.outline, area, taken):
        taken.append(label)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour_of(record.modulation))
        painter.drawRoundedRect(label, 3, 3)
        text = label.adjusted(_LABEL_PADDING, 0, -_LABEL_PADDING, 0)
        painter.setPen(theme.PLOT)
        painter.setFont(bold)
        painter.drawText(text, theme.LEFT, name)
        painter.setFont(plain)
        painter.drawText(text, theme.RIGHT, detail)
