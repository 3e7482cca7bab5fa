"""Colours and type."""

import numpy as np
from PyQt5.QtCore import Qt
from PyQt5.QtGui import QColor, QFont, qRgb

from dycocl.report.palette import RAMP

BACKGROUND = QColor("#0b1019")
PLOT = QColor("#060a12")
GRID = QColor("#1d2738")
TEXT = QColor("#e6edf7")
FAINT_TEXT = QColor("#8494ad")
TRACE = QColor("#9fd4ff")

FAMILIES = {
    "ASK": (QColor("#ffd84d"), ("OOK", "4ASK")),
    "FSK": (QColor("#5fe88f"), ("2FSK", "4FSK")),
    "PSK": (QColor("#ff9b52"), ("BPSK", "QPSK", "8PSK", "OQPSK")),
    "QAM": (QColor("#ff7597"), ("16QAM", "64QAM")),
    "OFDM, CSS": (QColor("#c9a0ff"), ("OFDM", "CSS")),
    "analogue": (QColor("#45e6dc"), ("FM", "AM", "SSB")),
    "other": (QColor("#c3ccd9"), ()),
}
_COLOURS = {name: colour for colour, names in FAMILIES.values() for name in names}


LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft
RIGHT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight
CENTRE = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip


def waterfall_colours(brightness: np.ndarray) -> list[int]:
    """A QRgb for each brightness from 0 to 1."""
    stops = np.linspace(0, 1, len(RAMP))
    channels = (np.interp(brightness, stops, values) for values in np.transpose(RAMP))
    return list(map(qRgb, *(channel.astype(int).tolist() for channel in channels)))


def colour_of(modulation: str) -> QColor:
    return _COLOURS.get(modulation, FAMILIES["other"][0])


def faded(colour: QColor, opacity: float) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), round(255 * opacity))


def font(pixels: int = 11, bold: bool = False) -> QFont:
    chosen = QFont()
    chosen.setPixelSize(pixels)
    chosen.setBold(bold)
    return chosen
