"""Recordings and radios, as streams of complex64 samples with their tuning."""

from dycocl.captures.capture import Capture, Piece
from dycocl.captures.layout import Container
from dycocl.captures.opening import list_captures, list_recordings, open_capture

__all__ = ["Capture", "Container", "Piece", "list_captures", "list_recordings", "open_capture"]
