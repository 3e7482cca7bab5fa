"""The radio here runs on a simulated clock, and each sample holds the centre it was taken at."""

import itertools
from bisect import bisect

import numpy as np
import pytest

from dycocl.captures import Piece, receiver
from dycocl.captures.receiver import Receiver
from dycocl.errors import CaptureError
from dycocl.schedule import Schedule, centres_covering
from dycocl.tuning import Tuning

RATE_HZ = 1000.0
PIECE = 20


class Clock:
    now_s = 0.0

    def monotonic(self):
        return self.now_s

    def sleep(self, seconds):
        self.now_s += seconds


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(receiver, "time", Clock())
    monkeypatch.setattr(receiver, "TRANSFER_SAMPLES", 520)
    return receiver.time


class FakeRadio:
    """`arrival` maps the time at which a piece was complete to the time at which it arrives."""

    def __init__(self, clock, arrival=lambda taken_s: taken_s, lasts_s=np.inf):
        self.clock, self.arrival, self.lasts_s = clock, arrival, lasts_s
        self.opened_s, self.count = clock.now_s, 0
        self.retunes_s, self.centres = [], [-1]
        self.closed = False

    def tune(self, centre_hz):
        self.retunes_s.append(self.clock.now_s - self.opened_s + 0.2)  # slow to obey
        self.centres.append(centre_hz)
        return Tuning(RATE_HZ, centre_hz)

    def read(self):
        taken_s = (self.count + np.arange(PIECE)) / RATE_HZ
        self.count += PIECE
        if taken_s[-1] > self.lasts_s:
            raise CaptureError("unplugged")
        self.clock.now_s = max(self.clock.now_s, self.opened_s + self.arrival(self.count / RATE_HZ))
        centres = [self.centres[bisect(self.retunes_s, moment)] for moment in taken_s]
        return Piece(np.array(centres, np.complex64))

    def close(self):
        self.closed = True


def visits(source, pieces):
    """Each unbroken run as (claimed centre, seconds), having checked the claim."""
    runs = []
    for samples, tuning in itertools.islice(source.pieces(), pieces):
        if tuning:
            runs.append([tuning.centre_hz, 0])
        assert np.all(samples == runs[-1][0])
        runs[-1][1] += len(samples) / RATE_HZ
    return [(centre, round(seconds, 1)) for centre, seconds in runs if seconds]


@pytest.mark.parametrize(
    "arrival",
    [
        lambda taken_s: taken_s,
        lambda taken_s: np.ceil(taken_s / 0.52) * 0.52,
        lambda taken_s: 3.4 if 1 < taken_s < 3.4 else taken_s,
        lambda taken_s: taken_s * 1.1,
    ],
    ids=["prompt", "long transfers", "stalled link", "slow link"],
)
def test_stepping_never_passes_samples_of_the_old_frequency(clock, arrival):
    source = Receiver(lambda: FakeRadio(clock, arrival), Schedule([1, 2, 3]), pytest.fail)
    assert visits(source, 300)[:5] == [(1, 1.0), (2, 1.0), (3, 1.0), (1, 1.0), (2, 1.0)]


def test_a_slow_crystal_is_not_taken_for_backlog(clock, monkeypatch):
    monkeypatch.setattr(receiver, "LAG_LIMIT_S", 0.001)
    radio = FakeRadio(clock, lambda taken_s: taken_s * (1 + 200e-6))
    assert visits(Receiver(lambda: radio, Schedule([1]), pytest.fail), 3000) == [(1, 60.0)]


def test_a_radio_far_behind_is_reopened(clock):
    said = []
    source = Receiver(lambda: FakeRadio(clock, lambda s: 2 * s), Schedule([1]), said.append)
    assert len(visits(source, 200)) == 2
    assert "3 s late" in said[0]


def test_a_radio_that_drops_out_is_retried_and_that_is_said_once(clock):
    said, radios = [], []

    def open_radio():
        if 1 < clock.now_s < 10:
            raise CaptureError("absent")
        radios.append(FakeRadio(clock, lasts_s=np.inf if radios else 2))
        return radios[-1]

    assert [
        centre for centre, _ in visits(Receiver(open_radio, Schedule([7]), said.append), 200)
    ] == [7, 7]
    assert said == ["unplugged; retrying", "the radio is back"]
    assert radios[0].closed


def test_a_radio_that_never_delivers_is_an_error(clock):
    with pytest.raises(CaptureError, match="unplugged"):
        next(Receiver(lambda: FakeRadio(clock, lasts_s=0), Schedule([1]), pytest.fail).pieces())


def test_lost_samples_start_a_new_run(clock):
    class Overflowing(FakeRadio):
        def read(self):
            samples = super().read().samples
            return Piece(samples, Tuning(RATE_HZ) if self.count == 1000 else None)

    assert len(visits(Receiver(lambda: Overflowing(clock), Schedule([1]), pytest.fail), 100)) == 2


def test_steps_cover_a_range_evenly():
    assert centres_covering(430e6, 436e6, 2e6) == [430.75e6, 432.25e6, 433.75e6, 435.25e6]
    assert centres_covering(433e6, 434e6, 2e6) == [433.5e6]
