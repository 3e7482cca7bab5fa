"""Sound for the analogue modulators. Each function gives `count` samples within -1 and 1."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import signal

SPEECH_RATE_HZ = 8000
MUSIC_RATE_HZ = 32000

# The first three formants of some vowels, roughly.
_VOWELS_HZ = (
    (300, 2300, 3000),
    (400, 2000, 2550),
    (550, 1850, 2500),
    (700, 1700, 2400),
    (730, 1100, 2450),
    (570, 850, 2400),
    (450, 1000, 2250),
    (500, 1400, 1700),
)
_FORMANT_WIDTH_HZ = 150
_SCALE_SEMITONES = (0, 2, 4, 7, 9, 12, 14, 16, 19, 21, 24)


def speech(count: int, rng: Generator) -> NDArray[np.float64]:
    """Syllables of one voice, some of them hissed, with a short pause after each word."""
    pitch_hz, drive = rng.uniform(90, 240), rng.uniform(0.4, 0.8)
    syllables, made = [], 0
    while made < count:
        pause_s = rng.uniform(0.02, 0.1) if rng.random() < 0.3 else 0
        syllables.append(np.pad(_syllable(pitch_hz, rng), (0, round(pause_s * SPEECH_RATE_HZ))))
        made += len(syllables[-1])
    return _process(np.concatenate(syllables)[:count], drive, (300, 3000), SPEECH_RATE_HZ)


def music(count: int, rng: Generator) -> NDArray[np.float64]:
    """A fading chord and a drum on every beat."""
    key_hz, drive = rng.uniform(200, 500), rng.uniform(0.4, 0.8)
    time_s = np.arange(round(rng.uniform(0.12, 0.4) * MUSIC_RATE_HZ)) / MUSIC_RATE_HZ
    beats = []
    for _ in range(count // len(time_s) + 1):
        notes_hz = key_hz * 2 ** (rng.choice(_SCALE_SEMITONES, 4) / 12)
        chord = (notes_hz[:, None] * time_s % 1 - 0.5).sum(axis=0) * np.exp(-time_s / 0.4)
        drum = rng.uniform(0.1, 0.6) * rng.normal(size=len(time_s)) * np.exp(-time_s / 0.05)
        beats.append(chord + drum)
    return _process(np.concatenate(beats)[:count], drive, (50, 12000), MUSIC_RATE_HZ)


def _syllable(pitch_hz: float, rng: Generator) -> NDArray[np.float64]:
    count = round(rng.uniform(0.08, 0.25) * SPEECH_RATE_HZ)
    sound = rng.normal(size=count)
    if rng.random() < 0.85:
        glide_hz = pitch_hz * np.linspace(rng.uniform(0.8, 1.25), rng.uniform(0.8, 1.25), count)
        glottis = np.diff(np.floor(np.cumsum(glide_hz) / SPEECH_RATE_HZ), prepend=0)
        sound = glottis + 0.01 * sound
    voiced = np.zeros(count)
    for number, formant_hz in enumerate(_VOWELS_HZ[rng.integers(len(_VOWELS_HZ))], start=1):
        resonator = signal.iirpeak(formant_hz, formant_hz / _FORMANT_WIDTH_HZ, SPEECH_RATE_HZ)
        voiced += signal.lfilter(*resonator, sound) / number
    return voiced / voiced.std() * rng.uniform(0.5, 1) * signal.windows.tukey(count, 0.4)


def _process(
    sound: NDArray[np.float64], drive: float, band_hz: tuple[int, int], rate_hz: int
) -> NDArray[np.float64]:
    """Filter and compress, as a transmitter does before it modulates."""
    band = signal.butter(4, band_hz, "bandpass", fs=rate_hz, output="sos")
    filtered = signal.sosfilt(band, sound)
    return np.tanh(drive * filtered / filtered.std())
