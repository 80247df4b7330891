"""Timestamps to times, and times to windows, each against a plain model."""

from itertools import accumulate, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.media import flat

from scrubin import Gap
from scrubin.video.frames import Clock
from scrubin.video.sources import open_source
from scrubin.video.windows import Window, windows

FRAME = 0.04
ORIGINS = st.integers(-(10**9), 2 * 10**9)
MILLISECONDS = st.lists(st.integers(0, 700) | st.integers(0, 9000), max_size=30).map(
    lambda steps: list(accumulate(steps, initial=0))
)


@pytest.mark.parametrize(
    ("stamps", "doubted", "expected"),
    [
        ([10, 11, 5000, 13], 2, [0, 1, 2, 3]),
        ([10, 50, 51, 52, 53], 2, [0, 1, 2, 42, 43]),
        ([10, 50, 51], 0, [0, 40, 41]),
        ([10, 5000, 5001], float("inf"), [0, 1, 2]),
        ([0, 1.8e9, 1.8e9 + 1], 0, [0, 1, 2]),
    ],
    ids=["one damaged stamp", "a real hole", "a trusted format", "a live encoder restarts", "a clock is set"],
)
def test_timestamps_that_leap_ahead(stamps, doubted, expected):
    assert list(map(Clock(1, 0, doubted).time, stamps)) == expected


@given(st.lists(st.none() | st.floats(-1e10, 1e10), min_size=1), st.sampled_from([0, 2, float("inf")]))
def test_the_clock_starts_at_zero_and_never_runs_back(stamps, doubted):
    times = list(map(Clock(FRAME, 0, doubted).time, stamps))
    assert times[0] == 0
    assert times == sorted(times)


@given(st.lists(MILLISECONDS, min_size=1, max_size=4), ORIGINS, st.sampled_from([0, 2, float("inf")]))
def test_parts_whose_counter_restarts_keep_their_own_pace_and_follow_each_other(parts, origin, doubted):
    clock, start = Clock(FRAME, 0, doubted), 0
    for index, part in enumerate(parts):
        times = [clock.time(origin - 5 * index + each / 1000) for each in part]
        assert times == pytest.approx([start + each / 1000 for each in part], abs=1e-5)
        start = times[-1] + FRAME


@given(MILLISECONDS, ORIGINS, st.booleans())
def test_windows_hold_the_first_frame_of_each_half_second_and_gaps_fill_the_rest(times, origin, motion):
    first_of_half, expected = {}, {}
    for index, time in enumerate(times):
        first_of_half.setdefault(time // 500, index)
    for half, index in first_of_half.items():
        expected.setdefault(half // 2, []).append(index)
    pairs = [(origin + time / 1000, flat(index, (8, 8))) for index, time in enumerate(times)]
    items = list(windows(open_source(pairs), motion))
    found = {each.second: [image[0, 0, 0] for image in each.images] for each in items if isinstance(each, Window)}
    spans = [(each.start, each.end) if isinstance(each, Gap) else (each.second, each.second + 1) for each in items]
    assert found == expected
    assert all(one[1] == other[0] for one, other in pairwise([(0, 0), *spans]))
    assert spans[-1][1] == times[-1] // 1000 + 1
