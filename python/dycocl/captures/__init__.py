"""Recordings and radios, as streams of complex64 samples with their tuning."""

from dycocl.captures.capture import Capture, Piece
from dycocl.captures.opening import list_captures, open_capture

__all__ = ["Capture", "Piece", "list_captures", "open_capture"]
