"""How far apart two signatures are. Under 1, they are the same kind of signal."""

import math

import numpy as np

from dycocl.classes import UNKNOWN
from dycocl.model.taught import Histogram, Packet, Rhythm, Signature

# Each is the difference that, with no other, puts two signatures 1 apart.
EMBEDDING_ANGLE = 0.5  # 1 - cosine
BORDER_ANGLE = 0.12  # the same, where only one of the two has a known modulation
SYMBOL_RATE_RATIO = 1.08
BANDWIDTH_RATIO = 1.5
TONE_SHIFT_RATIO = 1.45
PERIOD_MISMATCH = 0.3
MARK_SPACE_MISMATCH = 0.8
PACKET_RATIO = 1.08
PULSE_DIFFERENCE = 2

IDENTICAL = 0.07  # a distance that two bursts of one steady waveform stay within
# These change with their programme or load, so their width and embedding get more room.
CHANGEABLE = ("OFDM", "FM", "AM", "SSB")
CHANGEABLE_ALLOWANCE = 1.8
TIMING_BLUR = 1.7  # bins of 2.9%, by which cheap transmitters' clocks differ


def distance(one: Signature, other: Signature) -> float:
    """The root of the summed squares of their differences, each over its tolerance."""
    modulations = {one.modulation, other.modulation}
    if len(modulations - {UNKNOWN}) > 1:
        return math.inf
    allowance = CHANGEABLE_ALLOWANCE if modulations.issubset(CHANGEABLE) else 1
    angle = 1 - float(np.dot(one.embedding, other.embedding))
    terms = [angle / (EMBEDDING_ANGLE * allowance if len(modulations) == 1 else BORDER_ANGLE)]
    if one.rhythm and other.rhythm:
        # Overload and noise change a keyed signal's width far more than its timing.
        terms += _rhythm_terms(one.rhythm, other.rhythm)
        terms.append(_ratio_term(one.tone_shift_hz, other.tone_shift_hz, TONE_SHIFT_RATIO))
    elif (one.rhythm or other.rhythm) and not (one.symbol_rate_hz and other.symbol_rate_hz):
        return math.inf  # a scrap of a keyed signal fits too many others
    else:
        terms.append(_ratio_term(one.bandwidth_hz, other.bandwidth_hz, BANDWIDTH_RATIO) / allowance)
        # In a strange waveform the measured rate may be another of its lines.
        if UNKNOWN not in modulations or math.hypot(*terms) > IDENTICAL:
            terms.append(_ratio_term(one.symbol_rate_hz, other.symbol_rate_hz, SYMBOL_RATE_RATIO))
    return math.hypot(*terms)


def _ratio_term(one: float | None, other: float | None, tolerance: float) -> float:
    return math.log(one / other, tolerance) if one and other else 0.0


def _rhythm_terms(one: Rhythm, other: Rhythm) -> list[float]:
    marks, spaces = _mismatch(one.marks, other.marks), _mismatch(one.spaces, other.spaces)
    return [
        _mismatch(one.periods, other.periods) / PERIOD_MISMATCH,
        (marks + spaces) / 2 / MARK_SPACE_MISMATCH,
        _packet_term(one.packet, other.packet),
    ]


def _packet_term(one: Packet | None, other: Packet | None) -> float:
    """A repeated packet keeps its duration or its number of pulses, whatever its message."""
    if not (one and other and (one.is_repeated or other.is_repeated)):
        return 0.0
    duration = _ratio_term(one.duration_s, other.duration_s, PACKET_RATIO)
    pulses = max(0, abs(one.pulses - other.pulses) - 1)  # a sync pulse may fall either side
    return min(abs(duration), pulses / PULSE_DIFFERENCE)


def _mismatch(one: Histogram, other: Histogram) -> float:
    """1 less the Bhattacharyya coefficient, which the share of ones in a message hardly moves."""
    if not one or not other:
        return 1.0
    bins = np.arange(min(*one, *other) - 4 * TIMING_BLUR, max(*one, *other) + 4 * TIMING_BLUR)
    first, second = (
        np.exp(-0.5 * ((bins[:, None] - np.array(list(each))) / TIMING_BLUR) ** 2)
        @ list(each.values())
        for each in (one, other)
    )
    return 1 - float(np.sqrt(first * second).sum() / np.sqrt(first.sum() * second.sum() + 1e-12))
