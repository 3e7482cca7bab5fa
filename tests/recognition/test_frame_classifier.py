from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dycocl.errors import ModelError
from dycocl.model.shipped import shipped_model
from dycocl.recognition.decision import Decider
from dycocl.recognition.frame_classifier import FrameClassifier

both_lengths = pytest.mark.parametrize("frame_length", [128, 1024])


@cache
def classifier(hop, smoothing):
    return FrameClassifier(128, hop=hop, smoothing=smoothing)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    cuts=st.lists(st.integers(0, 2000), max_size=6),
    waits=st.lists(st.booleans(), min_size=6, max_size=6),
    hop=st.sampled_from([50, 128, 300]),
    smoothing=st.sampled_from([1, 4]),
)
def test_answers_do_not_depend_on_the_cuts(signals, cuts, waits, hop, smoothing):
    samples = np.concatenate([signals.psk(2, 1000), signals.psk(4, 1000)])
    frames = classifier(hop, smoothing)
    frames.reset()
    whole = frames.process(samples)
    frames.reset()
    pieces = []
    for piece, wait in zip(
        np.split(samples, sorted(cuts)), [*waits[: len(cuts)], True], strict=True
    ):
        pieces += frames.process(piece, wait)
        piece[:] = 0  # the caller may reuse its buffer at once
        assert len(pieces) == len(range(0, frames.settled, hop))
    assert [a.sample_start for a in whole] == list(range(0, 2000 - 127, hop))
    assert [a[:2] for a in pieces] == [a[:2] for a in whole]
    assert [a.confidence for a in pieces] == pytest.approx([a.confidence for a in whole], abs=1e-4)


def test_frames_keep_their_places_after_a_skip(signals):
    frames = FrameClassifier(128)
    frames.process(signals.noise(200))
    assert frames.skip(300) == 3
    assert [answer.sample_start for answer in frames.process(signals.noise(300))] == [512, 640]


def test_answers_under_way_outlast_a_skip(signals):
    frames = FrameClassifier(128)
    assert frames.process(signals.noise(256), wait=False) == []
    assert frames.skip(256) == 2
    assert [answer.sample_start for answer in frames.process(signals.noise(128))] == [0, 128, 512]


def test_smoothing_outvotes_one_odd_frame(signals):
    samples = signals.psk(4, 10 * 1024)
    samples[5 * 1024 : 6 * 1024] = signals.psk(2, 1024)
    assert FrameClassifier().process(samples)[5].modulation == "BPSK"
    assert {a.modulation for a in FrameClassifier(smoothing=4).process(samples)} == {"QPSK"}


@both_lengths
@pytest.mark.parametrize("smoothing", [1, 3])
def test_zeros_nan_and_inf_are_unknown_and_spare_their_neighbours(signals, frame_length, smoothing):
    frames = signals.psk(2, 7 * frame_length).reshape(7, -1)
    frames[1], frames[3, 5], frames[5, -1] = 0, np.nan, complex(0, np.inf)
    answers = FrameClassifier(frame_length, smoothing=smoothing).process(frames.ravel())
    assert [answer.modulation for answer in answers] == ["BPSK", "unknown"] * 3 + ["BPSK"]
    assert [answer.confidence for answer in answers[1::2]] == [0, 0, 0]


@both_lengths
@pytest.mark.parametrize("passband", [1.0, 0.8, 0.4, 0.15])
def test_under_one_noise_frame_in_a_hundred_gets_a_modulation(signals, frame_length, passband):
    noise = signals.noise(1 << 19)
    noise = np.fft.ifft(np.fft.fft(noise) * (np.abs(np.fft.fftfreq(len(noise))) <= passband / 2))
    names = [answer.modulation for answer in FrameClassifier(frame_length).process(noise)]
    assert np.isin(names, ["noise", "unknown"]).mean() > 0.99


@pytest.mark.parametrize("offset", [-0.4, 0.22])
def test_a_strong_neighbour_does_not_change_the_answer(signals, offset):
    count = 20 * 1024
    neighbour = (
        1.3 * signals.psk(2, count, 64, seed=1) * np.exp(2j * np.pi * offset * np.arange(count))
    )
    samples = signals.psk(4, count, 6) + neighbour + signals.noise(count, 0.1)
    assert np.mean([a.modulation == "QPSK" for a in FrameClassifier().process(samples)]) >= 0.9


def test_the_far_tone_of_fsk_is_no_neighbour(signals):
    bits = np.random.default_rng(0).integers(2, size=512).repeat(40)
    samples = np.exp(2j * np.pi * np.cumsum(0.02 + 0.33 * bits)) + signals.noise(len(bits), 0.1)
    assert {answer.modulation for answer in FrameClassifier().process(samples)} == {"2FSK"}


def test_a_model_for_another_frame_length_is_refused():
    with pytest.raises(ModelError, match="frames of 128, not 1024"):
        FrameClassifier(1024, shipped_model(128))


def test_a_name_needs_more_than_even_odds_and_its_noise_guard():
    decide = Decider(("noise", "a", "b"), {"b": 0.9})
    chances = np.array([[0.1, 0.6, 0.3], [0.3, 0.4, 0.3], [0.1, 0.1, 0.8], [0, 0.05, 0.95]])
    answers, confidence = decide(chances)
    assert [decide.names[answer] for answer in answers] == ["a", "unknown", "unknown", "b"]
    assert confidence.tolist() == [0.6, 0, 0, 0.95]
