"""What holds for every tracker. The paper's route runs with stand-ins for its two networks."""

import pickle

import cv2
import numpy as np
import pytest
from support.tools import ABOUT, HALF, WIDTH, Scene

from scrubin.description import NarratorSettings
from scrubin.events import Observation
from scrubin.motion.flow import FlowTracker
from scrubin.motion.grid import GridTracker
from scrubin.motion.meter import Meter
from scrubin.motion.regions import NOBODY, Regions
from scrubin.motion.strokes import manner
from scrubin.motion.tracks import CLIP_FRAMES, trajectories


def brightness_as_depth(image):
    return (image.min(2) > 35).astype(float)


def follow_by_flow(frames, points):
    """Like CoTracker, it goes on guessing where a hidden point is, and may find it again."""
    greys, tracks, is_visible = [cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in frames], [points], []
    for before, after in zip(greys[:1] + greys, greys, strict=False):
        places, found, errors = cv2.calcOpticalFlowPyrLK(before, after, tracks[-1], None, winSize=(11, 11), maxLevel=3)
        is_visible.append((found & (errors < 4))[:, 0] & (np.linalg.norm(places - tracks[-1], axis=1) < 30))
        tracks.append(places)
    return np.array(tracks[1:]), np.array(is_visible)


@pytest.fixture(params=["opencv", "paper"])
def meter(request):
    return Meter(
        ABOUT, FlowTracker() if request.param == "opencv" else GridTracker(brightness_as_depth, follow_by_flow)
    )


def watched(meter, scene, seconds, **options):
    return [meter.update(*scene.second(second, **options)) for second in range(seconds)]


def owned(motion, owner):
    """Each sample's time, with the ids and pixels of one instrument's points."""
    return [
        (each.time, each.ids[each.owners == owner], each.places[each.owners == owner] * WIDTH)
        for each in motion.samples
    ]


def test_path_and_speed_are_the_true_ones(meter):
    motions = watched(meter, Scene(pale=lambda time: (90 + 30 * time, 120)), 4)
    assert {name for each in motions for name in each.instruments} == {"pale"}
    seconds, path, reversals = np.sum([each.instruments["pale"][:3] for each in motions], axis=0)
    assert (seconds, path, reversals) == (pytest.approx(3.4), pytest.approx(3.4 * 30 / WIDTH, rel=0.1), 0)
    assert [each.instruments["pale"].speed for each in motions] == pytest.approx([30 / WIDTH] * 4, rel=0.1)


@pytest.mark.parametrize(("way", "greater", "lesser"), [((1, 0), "along", "across"), ((0, 1), "across", "along")])
def test_shaking_has_turns_and_a_direction(meter, way, greater, lesser):
    scene = Scene(pale=lambda time: (160, 120) + 6 * np.sin(2 * np.pi * time) * np.array(way))
    movement = watched(meter, scene, 4)[-1].instruments["pale"]
    assert movement.turns == pytest.approx(2, abs=0.4)
    assert getattr(movement, greater) > 2 * getattr(movement, lesser)


def test_a_pan_is_not_tool_motion(meter):
    motion = watched(meter, Scene(camera=lambda time: (20 * time, 10 * time), pale=lambda time: (190, 130)), 4)[-1]
    assert motion.instruments["pale"].speed < 0.005
    assert motion.camera == pytest.approx(np.hypot(20, 10) / WIDTH, rel=0.1)


def test_a_tool_that_the_camera_follows_still_moves(meter):
    scene = Scene(camera=lambda time: (20 * time, 0), pale=lambda time: (160 + 20 * time, 120))
    assert watched(meter, scene, 4)[-1].instruments["pale"].speed == pytest.approx(20 / WIDTH, rel=0.1)


def test_a_map_far_wider_than_its_tool_still_gives_its_speed(meter):
    motions = watched(meter, Scene(pale=lambda time: (120 + 25 * time, 120)), 3, spill=45)
    assert motions[-1].instruments["pale"].speed == pytest.approx(25 / WIDTH, rel=0.15)


def test_motion_that_the_maps_miss_is_still_seen_on_its_side_of_the_picture():
    meter, scene = Meter(ABOUT), Scene(pale=lambda time: (55, 120 + 8 * np.sin(2 * np.pi * time)))
    for second in range(3):
        window, observation, maps = scene.second(second)
        motion = meter.update(window, observation, maps[:, ::-1])
    left, right = (manner(motion.latest(zone, 2)) for zone in (0, 2))
    assert (left.upright, right.speed) == (pytest.approx(30 / WIDTH, rel=0.15), 0)


def test_maps_learned_from_speech_are_not_trusted_to_tell_two_tools_apart():
    about = ABOUT.model_copy(update={"narrator": NarratorSettings(learned_from="speech")})
    pale, dark = (lambda time: (80, 120)), (lambda time: (240, 120))
    assert list(watched(Meter(about), Scene(pale=pale), 1)[0].instruments) == ["pale"]
    assert not watched(Meter(about), Scene(pale=pale, dark=dark), 1)[0].instruments


def test_tracks_end_when_the_tool_leaves(meter):
    motions = watched(meter, Scene(pale=lambda time: (250 + 30 * time, 120)), 6)
    assert "pale" in motions[1].instruments
    assert "pale" not in motions[-1].instruments
    assert not any(len(ids) for time, ids, _ in owned(motions[-1], 0) if time > 4.6)


def test_tracks_do_not_jump_to_a_tool_that_crosses(meter):
    scene = Scene(pale=lambda time: (160, 60 + 25 * time), dark=lambda time: (50 + 40 * time, 125))
    motion, began, carried = watched(meter, scene, 6)[-1], {}, []
    for time, ids, places in owned(motion, 0):
        for track, place in zip(ids, places, strict=True):
            offset = place - scene.centre("pale", time)
            if time < 0.5 and (np.abs(offset) <= HALF).all():
                began.setdefault(track, offset)
            if track in began:
                carried.append((time, np.linalg.norm(offset - began[track])))
    assert len(began) >= 3
    assert max(slip for _, slip in carried) < 9  # The patch that is tracked.
    assert max(time for time, _ in carried) < 3  # By then the other has covered all of it.


def test_a_resting_tool_is_not_moved_by_one_that_passes_over_it(meter):
    scene = Scene(pale=lambda time: (160, 120), dark=lambda time: (65 + 40 * time, 140))
    motions = watched(meter, scene, 6)
    assert sum(each.instruments["pale"].path for each in motions if "pale" in each.instruments) < 0.05
    assert sum(each.instruments["dark"].path for each in motions if "dark" in each.instruments) > 0.25


def test_tracks_end_in_smoke_and_do_not_come_back(meter):
    motion = watched(meter, Scene(smoke=lambda time: 1.5 < time < 2.5, pale=lambda time: (130 + 10 * time, 120)), 5)[-1]
    before, after = (
        {*np.concatenate([ids for time, ids, _ in owned(motion, 0) if (time > 1.5) == is_late])}
        for is_late in (False, True)
    )
    assert len(before) >= 3
    assert not before & after
    assert max(np.linalg.norm(each.move) for each in motion.strokes["pale"]) < 4 / WIDTH


@pytest.mark.parametrize("view", ["gap", "outside"])
def test_nothing_is_carried_over_a_break(meter, view):
    scene = Scene(pale=lambda time: (100 + 12 * (time > 2.5), 120))
    watched(meter, scene, 2)
    if view == "outside":
        assert not meter.update(scene.second(2)[0], Observation(start=2, end=3, view=view), None).instruments
    assert meter.update(*scene.second(3)).instruments["pale"].path == 0


def test_a_long_case_is_tracked_online_in_bounded_memory(meter):
    scene, sizes = Scene(pale=lambda time: (160 + 30 * np.sin(time), 120)), []
    for second in range(18):
        motion = meter.update(*scene.second(second))
        assert motion.samples[-1].time == pytest.approx(second + 0.4)
        if second in (11, 17):
            sizes.append(len(pickle.dumps(meter)))
    assert sizes[1] < 1.1 * sizes[0]
    paths = trajectories(motion.samples, 4)
    assert len(motion.samples) <= len(paths) == CLIP_FRAMES
    assert np.ptp(paths[paths[:, 0].any(1), 0, 0]) > 30 / WIDTH


def test_a_picture_with_nothing_to_hold_gives_no_motion(meter):
    scene = Scene(pale=lambda time: (160, 120))
    scene.frame = lambda time: np.full((48, 64, 3), 120, np.uint8)
    assert not any(motion.instruments for motion in watched(meter, scene, 2))


def test_a_pack_may_have_more_instruments_than_opencv_has_channels():
    maps = np.full((1, 12, 200), -9.0)
    maps[0, 0, 150] = 9
    regions = Regions.of(maps, [number == 150 for number in range(200)], (4, 3))
    assert regions.owners(np.array([[0.3, 0.4], [0.9, 0.9]])).tolist() == [150, NOBODY]
