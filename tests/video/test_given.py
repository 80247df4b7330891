import numpy as np
import PIL.Image
import pytest
from support.media import flat

from scrubin import ScrubinError
from scrubin.video.frames import Sampler
from scrubin.video.given import GivenFrames
from scrubin.video.sources import open_source

RGB = np.random.default_rng(0).integers(0, 256, (64, 96, 3), np.uint8)
GREY = RGB[..., :1].repeat(3, axis=2)


def taken(pairs):
    return list(open_source(pairs).frames(Sampler()))


@pytest.mark.parametrize(
    ("image", "expected"),
    [
        (RGB, RGB),
        (np.asfortranarray(RGB), RGB),
        (np.dstack([RGB, GREY[..., 0]]), RGB),
        (RGB / 255, RGB),
        ((RGB / 255).astype(np.float16), RGB),
        (GREY[..., 0], GREY),
        (GREY[..., :1], GREY),
        (PIL.Image.fromarray(RGB), RGB),
        (PIL.Image.fromarray(RGB).convert("CMYK"), RGB),
        (PIL.Image.fromarray(GREY[..., 0]).convert("P"), GREY),
    ],
)
def test_each_kind_of_image_becomes_the_same_pixels(image, expected):
    [frame] = taken([(0, image)])
    assert np.array_equal(frame.image, expected)
    assert not np.shares_memory(frame.image, RGB)


@pytest.mark.parametrize(
    ("time", "image", "message"),
    [
        (4, RGB, "goes back by 1 s"),
        (np.nan, RGB, "seconds, not nan"),
        (np.inf, RGB, "seconds, not inf"),
        (1.8e12, RGB, "seconds, not 1.8e"),
        (33e6, RGB, "more than 24 hours"),
        (RGB, 6, "seconds, not a ndarray"),
        (6, None, "not NoneType"),
        (6, RGB.transpose(2, 0, 1), r"shape \(3, 64, 96\)"),
        (6, RGB[:0], "shape"),
        (6, RGB.astype(np.uint16), "not uint16"),
        (6, PIL.Image.new("I;16", (9, 9)), "not uint16"),
        (6, RGB.astype(float), "from 0 to 1, not from 0 to 255"),
        (6, RGB * np.nan, "not from nan"),
        (6, np.broadcast_to(np.uint8(0), (9000, 16000)), "larger than 8K"),
    ],
)
def test_a_bad_frame_is_named_and_changes_nothing(time, image, message):
    source, sampler = GivenFrames(), Sampler()
    source.add(5, RGB, sampler)
    with pytest.raises(ScrubinError, match=message):
        source.add(time, image, sampler)
    assert [frame.time for frame in source.add(5.5, RGB, sampler)] == [0.5]


@pytest.mark.parametrize(
    ("source", "message"), [([RGB, RGB], "not as a ndarray"), (iter(()), "no frames"), (0, "not int")]
)
def test_what_is_no_pairs_is_named(source, message):
    with pytest.raises(ScrubinError, match=message):
        taken(source)


def test_times_that_look_like_milliseconds_are_pointed_out(caplog):
    assert [frame.time for frame in taken([(40 * index, flat(9)) for index in range(3)])] == [0, 40, 80]
    assert caplog.text.count("Are the times in seconds?") == 1
