"""Recordings and radios, as streams of complex64 samples with their tuning."""

from dycocl.captures.capture import Capture
from dycocl.captures.layout import Container
from dycocl.captures.opening import list_captures, list_recordings, open_capture
from dycocl.captures.piece import Piece

__all__ = ["Capture", "Container", "Piece", "list_captures", "list_recordings", "open_capture"]
