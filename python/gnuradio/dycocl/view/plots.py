"""The header, the spectrum, the waterfall and their axes."""

from math import ceil, floor, log10

import numpy as np
from gnuradio.dycocl.view import theme
from gnuradio.dycocl.view.history import LEVELS_DB, ROWS, Snapshot
from PyQt5.QtCore import QLineF, QPointF, QRectF
from PyQt5.QtGui import QImage, QPainter

from dycocl.units import format_hz

_TRACE_ROWS = 8  # averaged, to steady the trace
_HEADROOM_DB = 5
_UNDER_TRACE = [theme.faded(theme.TRACE, level / 255).rgba() for level in range(256)]


def draw_header(painter: QPainter, area: QRectF, snapshot: Snapshot) -> None:
    """The tuning on the left, and as much of the legend as fits on the right."""
    tuning = snapshot.tuning
    title = f"{format_hz(tuning.sample_rate_hz)} wide"
    if tuning.centre_hz is not None:
        title = f"{format_hz(tuning.centre_hz, 10)}  ·  {title}"
    painter.setFont(theme.font(14, bold=True))
    painter.setPen(theme.TEXT)
    taken = painter.drawText(area, theme.LEFT, title)

    painter.setFont(theme.font())
    painter.setPen(theme.FAINT_TEXT)
    left = area.right()
    for family, (colour, _) in reversed(theme.FAMILIES.items()):
        left -= painter.fontMetrics().horizontalAdvance(family)
        if left - 30 < taken.right():
            break
        painter.drawText(area.adjusted(left - area.left(), 0, 0, 0), theme.LEFT, family)
        painter.fillRect(QRectF(left - 13, area.center().y() - 4, 8, 8), colour)
        left -= 30


def draw_spectrum(painter: QPainter, area: QRectF, snapshot: Snapshot) -> None:
    low_db, high_db = snapshot.floor_db - _HEADROOM_DB, snapshot.peak_db + _HEADROOM_DB
    pixels_per_db = area.height() / (high_db - low_db)
    painter.fillRect(area, theme.PLOT)
    for level_db in _ticks(low_db, high_db, area.height() / 24):
        y = area.bottom() - (level_db - low_db) * pixels_per_db
        painter.setPen(theme.GRID)
        painter.drawLine(QLineF(area.left(), y, area.right(), y))
        _draw_left_label(painter, area, y, f"{level_db:g} dB")

    trace_db = LEVELS_DB[snapshot.rows[:_TRACE_ROWS]].mean(axis=0)
    heights = np.clip((trace_db - low_db) * pixels_per_db, 0, area.height())
    xs = area.left() + (np.arange(len(heights)) + 0.5) * area.width() / len(heights)
    points = list(map(QPointF, xs.tolist(), (area.bottom() - heights).tolist()))
    rises = np.arange(area.height(), 0, -1)[:, None]
    opacity = (rises < heights) * (24 + 120 * rises / area.height()).astype(np.uint8)
    painter.drawImage(area, _image(opacity, _UNDER_TRACE))
    painter.setPen(theme.TRACE)
    painter.setRenderHint(QPainter.Antialiasing)
    painter.drawPolyline(*points)
    painter.setRenderHint(QPainter.Antialiasing, False)


def draw_waterfall(painter: QPainter, area: QRectF, snapshot: Snapshot) -> None:
    range_db = snapshot.floor_db, snapshot.peak_db + _HEADROOM_DB
    colours = theme.waterfall_colours(np.interp(LEVELS_DB, range_db, (0, 1)))
    filled = QRectF(
        area.left(), area.top(), area.width(), area.height() * len(snapshot.rows) / ROWS
    )
    painter.drawImage(filled, _image(snapshot.rows, colours))

    span_s = ROWS * snapshot.samples_per_row / snapshot.tuning.sample_rate_hz
    for age_s in _ticks(0, span_s, area.height() / 70):
        y = area.top() + age_s / span_s * area.height()
        _draw_left_label(painter, area, y, f"{-age_s:g} s" if age_s else "now")


def draw_frequency_axis(painter: QPainter, area: QRectF, snapshot: Snapshot) -> None:
    """In a strip as wide as the plots. Without a known centre, it shows offsets."""
    width_hz = snapshot.tuning.sample_rate_hz
    low_hz = (snapshot.tuning.centre_hz or 0) - width_hz / 2
    painter.setPen(theme.FAINT_TEXT)
    for tick_hz in _ticks(low_hz, low_hz + width_hz, area.width() / 95):
        x = area.left() + (tick_hz - low_hz) / width_hz * area.width()
        painter.drawLine(QLineF(x, area.top(), x, area.top() + 3))
        text = format_hz(tick_hz, 11)
        half = painter.fontMetrics().horizontalAdvance(text) / 2
        place = QRectF(min(x, area.right() - half), area.top(), 0, area.height())
        painter.drawText(place, theme.CENTRE, text)


def _draw_left_label(painter: QPainter, area: QRectF, y: float, text: str) -> None:
    painter.setPen(theme.FAINT_TEXT)
    painter.drawText(QRectF(0, y - 8, area.left() - 7, 16), theme.RIGHT, text)


def _image(indices: np.ndarray, colours: list[int]) -> QImage:
    height, width = indices.shape
    pixels = indices.tobytes()  # QImage only borrows them
    image = QImage(pixels, width, height, width, QImage.Format_Indexed8)
    image.setColorTable(colours)
    is_clear = image.hasAlphaChannel()
    return image.convertToFormat(
        QImage.Format_ARGB32_Premultiplied if is_clear else QImage.Format_RGB32
    )


def _ticks(low: float, high: float, most: float) -> list[float]:
    """Round values from `low` to `high`, in steps of 1, 2 or 5 times a power of ten."""
    least_step = (high - low) / most
    decade = 10 ** floor(log10(least_step))
    step = next(decade * times for times in (1, 2, 5, 10) if decade * times >= least_step)
    return [index * step for index in range(ceil(low / step), floor(high / step) + 1)]
