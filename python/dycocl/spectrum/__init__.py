"""Finds the emissions in a stream of samples, cuts each one out and measures it."""

from dycocl.spectrum.detector import Detector
from dycocl.spectrum.emission import Baseband, Emission
from dycocl.spectrum.resampling import resample

__all__ = ["Baseband", "Detector", "Emission", "resample"]
