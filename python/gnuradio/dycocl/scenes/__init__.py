"""Signals and busy bands of known content, made by GNU Radio's own modulators.

They share no code with the training simulator, so they can judge the models that it trains.
"""

from gnuradio.dycocl.scenes.matching import match
from gnuradio.dycocl.scenes.scene import Scene, Signal, random_scene
from gnuradio.dycocl.scenes.transmitter import MODULATIONS, Transmission, transmit

__all__ = ["MODULATIONS", "Scene", "Signal", "Transmission", "match", "random_scene", "transmit"]
