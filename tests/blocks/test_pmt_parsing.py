"""Whatever a message or a tag holds, it is read or refused, and the blocks go on."""

import json
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from dycocl.recognition.record import FIELDS
from dycocl.tuning import Tuning

pytest.importorskip("gnuradio.gr")
import pmt
from gnuradio.dycocl._messages import from_command, from_message, to_message
from gnuradio.dycocl._tuning_tags import TuningTags

seeded = settings(derandomize=True, deadline=None, max_examples=150)

UNSIGNED, REALS = st.integers(0, 2**64 - 1).map(pmt.from_uint64), st.floats().map(pmt.from_double)
ANYTHING = st.recursive(
    st.one_of(
        st.sampled_from([pmt.PMT_NIL, pmt.PMT_T, pmt.PMT_EOF, pmt.make_c32vector(1, 1j)]),
        st.integers(-(2**63), 2**63 - 1).map(pmt.from_long),
        st.binary(max_size=4).map(pmt.intern),
        st.binary(max_size=4).map(lambda data: pmt.init_u8vector(len(data), list(data))),
        UNSIGNED,
        REALS,
    ),
    lambda part: st.one_of(
        st.builds(pmt.cons, part, part),
        st.builds(pmt.make_tuple, part, part),
        st.builds(pmt.dict_add, st.just(pmt.make_dict()), part, part),
    ),
    max_leaves=4,
)
CLOCKS = st.builds(pmt.make_tuple, st.integers(0, 2**35).map(pmt.from_uint64), REALS)
TAGS = st.tuples(
    st.integers(0, 99),
    st.sampled_from(["rx_rate", "rx_freq", "rx_time", b"\xff"]),
    st.one_of(ANYTHING, REALS, CLOCKS),
)


@seeded
@given(message=ANYTHING)
def test_any_message_is_read_or_refused(message):
    with suppress(ValueError):
        assert isinstance(from_command(message), dict)
    with pytest.raises(ValueError, match="not an emission record"):
        from_message(message)


def test_a_record_with_any_one_field_spoilt_is_refused_or_still_sound(record):
    @seeded
    @given(name=st.sampled_from(FIELDS), value=ANYTHING)
    @example(name="utc", value=pmt.from_long(2**62))
    def check(name, value):
        try:
            read = from_message(pmt.dict_add(to_message(record), pmt.intern(name), value))
        except ValueError:
            return
        assert replace(read, **{name: getattr(record, name)}) == record
        json.dumps(read.as_dict(), allow_nan=False)

    check()


@seeded
@given(marks=st.lists(TAGS, max_size=8), cut=st.integers(1, 99))
def test_any_tags_give_sound_tunings_that_do_not_depend_on_the_cuts(make_tag, marks, cut):
    tags, ramp = [make_tag(*mark) for mark in marks], np.arange(100)

    def tunings(*spans):
        """The tuning of each sample."""
        follower, found = TuningTags(0, None, lambda line: None), []
        for start, stop in spans:
            within = [tag for tag in tags if start <= tag.offset < stop]
            for part in follower.split(ramp[start:stop], start, within):
                if not isinstance(part, Tuning):
                    found += [(sample, follower.tuning) for sample in part]
        return found

    whole = tunings((0, 100))
    assert whole == tunings((0, cut), (cut, 100))
    assert [sample for sample, _ in whole] == list(ramp)
    for tuning in {tuning for _, tuning in whole} - {None}:
        assert 1 <= tuning.sample_rate_hz <= 1e15 and abs(tuning.centre_hz or 0) <= 1e15
