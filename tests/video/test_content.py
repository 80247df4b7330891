from dataclasses import astuple

import cv2
import numpy as np
import pytest

from scrubin.video.content import Area, ContentTracker


def scope():
    return cv2.circle(np.full((360, 640, 3), (20, 0, 0), np.uint8), (400, 180), 150, (170, 80, 70), -1)


def test_the_area_is_the_scopes_circle_whatever_the_border_says():
    image = cv2.putText(scope(), "DOE 1961-02-03", (5, 20), 0, 0.7, (255, 255, 255), 2)
    assert astuple(ContentTracker().update(image)) == pytest.approx(
        (250 / 640, 30 / 360, 550 / 640, 330 / 360), abs=0.02
    )


def test_a_passing_shadow_does_not_move_the_crop():
    tracker, shadowed = ContentTracker(), scope()
    shadowed[:, 400:] = 0
    steady = [tracker.update(scope()) for _ in range(8)][-1]
    assert tracker.update(shadowed) == steady


def test_a_black_frame_is_not_cropped():
    assert ContentTracker().update(np.zeros((90, 160, 3), np.uint8)) == Area()


def test_a_box_in_the_crop_is_placed_in_the_picture():
    assert astuple(Area(0.2, 0, 0.6, 0.5).place(Area(0.5, 0.5, 1, 1))) == pytest.approx((0.4, 0.25, 0.6, 0.5))
