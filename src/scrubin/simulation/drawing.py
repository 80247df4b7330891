"""Draws a simulated case: textured tissue, two tools and a drifting camera."""

import math

import cv2
import numpy as np

from scrubin.arrays import Floats
from scrubin.procedure import Activity
from scrubin.simulation.script import Script
from scrubin.video.content import Image

SIZE = (480, 320)
_MARGIN = 50
_CALM, _HASTY, _REACH = 0.2, 1.0, 16  # Hertz, hertz and pixels: a mistake covers the same ground, but faster.
_ENTERING_SECONDS = 0.6
_SHAFTS = {
    "grasper": (60, 62, 70),
    "swab": (70, 130, 170),
    "probe": (25, 25, 30),
    "scissors": (150, 155, 165),
    "needle_driver": (150, 120, 50),
}
_STEEL = (215, 220, 228)
Colour = tuple[int, int, int]


def _point(point: Floats) -> tuple[int, int]:
    return round(float(point[0])), round(float(point[1]))


def _line(image: Image, start: Floats, end: Floats, colour: Colour, width: int) -> None:
    cv2.line(image, _point(start), _point(end), colour, width, cv2.LINE_AA)


def _tissue(rng: np.random.Generator) -> Image:
    width, height = (side + 2 * _MARGIN for side in SIZE)
    grain = sum(
        strength * cv2.resize(rng.normal(size=(height // scale, width // scale)), (width, height), interpolation=2)
        for scale, strength in ((60, 0.10), (18, 0.07), (5, 0.06))
    )
    colour = np.array([196, 104, 100]) + rng.normal(0, 8, 3)
    return np.asarray(np.clip((1 + np.asarray(grain))[..., None] * colour, 0, 255), np.uint8)


def _draw_tool(image: Image, name: str, tip: Floats, port: Floats) -> None:
    along = (tip - port) / np.linalg.norm(tip - port)
    across, neck = np.array([-along[1], along[0]]), tip - 34 * along
    _line(image, neck - 600 * along, neck, _SHAFTS[name], 22)
    for mark in range(14):  # Rivets, which give a tracker something to hold.
        cv2.circle(image, _point(neck - 24 * mark * along + (-1) ** mark * 4 * across), 3, _STEEL, -1, cv2.LINE_AA)
    if name == "swab":
        cv2.circle(image, _point(tip - 14 * along), 21, (245, 245, 238), -1, cv2.LINE_AA)
    elif name == "probe":
        _line(image, neck, tip, (60, 200, 110), 10)
    else:
        spread, width = {"grasper": (13, 8), "scissors": (20, 4), "needle_driver": (3, 9)}[name]
        for side in (-1, 1):
            _line(image, neck, tip + side * spread * across, _STEEL, width)


class Scene:
    def __init__(self, script: Script) -> None:
        rng = np.random.default_rng(script.seed)
        self._script, self._tissue = script, _tissue(rng)
        self._centre = _MARGIN + np.array(SIZE) / 2 + rng.uniform(-25, 25, 2)
        self._fat, self._offsets = rng.normal(0, (26, 20), (26, 2)), rng.uniform(0, 2 * math.pi, 6)
        self._ports = {"left": self._centre + (-420, 0), "right": self._centre + (420, 0)}
        for port in self._ports.values():
            port[1] += rng.uniform(60, 260)

    def tips(self, time: float) -> dict[str, tuple[float, float]]:
        """Where each tool's tip is, in fractions of the picture."""
        places = {each.instrument: self._camera(time) @ (*self._tip(each, time), 1) for each in self._at(time)}
        return {name: (float(x / SIZE[0]), float(y / SIZE[1])) for name, (x, y) in places.items()}

    def frame(self, time: float) -> Image:
        image = self._tissue.copy()
        self._draw_anatomy(image, time)
        for activity in self._at(time):
            _draw_tool(image, activity.instrument, self._tip(activity, time), self._port(activity))
        return np.asarray(cv2.warpAffine(image, self._camera(time), SIZE, borderMode=cv2.BORDER_REFLECT), np.uint8)

    def _at(self, time: float) -> tuple[Activity, ...]:
        return self._script.activities(time)

    def _port(self, activity: Activity) -> Floats:
        return np.asarray(self._ports["left" if activity.instrument == "grasper" else "right"])

    def _camera(self, time: float) -> Floats:
        x, y, turn = np.sin(time * np.array([0.31, 0.23, 0.13]) + self._offsets[:3])
        camera = np.asarray(cv2.getRotationMatrix2D(_point(self._centre), 4 * turn, 1), float)
        camera[:, 2] += (28 * x - _MARGIN, 22 * y - _MARGIN)
        return camera

    def _done(self, step: str, time: float) -> float:
        stretch = next(each for each in self._script.stretches if each.step == step)
        return min(max((time - stretch.start) / (stretch.end - stretch.start), 0), 1)

    def _place(self, target: str | None, time: float) -> Floats:
        is_open = self._done("lift_flap", time) - min(8 * self._done("place_stitches", time), 1)
        offsets = {"flap": (-125 * is_open, -15 * is_open), "nerve": (62, -45), "thread": (75, -40)}
        return np.asarray(self._centre + offsets.get(target or "", (0, 0)))

    def _tip(self, activity: Activity, time: float) -> Floats:
        place, port = self._place(activity.target, time), self._port(activity)
        along = (place - port) / np.linalg.norm(place - port)
        ways = {"along": along, "across": np.array([-along[1], along[0]])}
        calm = ways["across" if activity.action in ("sweep", "stitch") else "along"]
        moved = calm * _REACH * math.sin(2 * math.pi * _CALM * time + self._offsets[3]) * (activity.action != "hold")
        for mistake in self._script.mistakes:
            if mistake.instrument == activity.instrument:
                share = np.clip(2 * min(time - mistake.start, mistake.end - time), 0, 1)
                wrong = self._place(mistake.target, time) - place
                if mistake.way in ways:
                    wrong = ways[mistake.way] * _REACH * math.sin(2 * math.pi * _HASTY * time + self._offsets[4])
                moved = moved + share * (wrong - moved)
        is_new = activity.instrument not in [each.instrument for each in self._at(time - _ENTERING_SECONDS)]
        outside = 1 - (time - self._script.stretch(time).start) / _ENTERING_SECONDS if is_new else 0
        return np.asarray(place + moved - 200 * outside * along)

    def _draw_anatomy(self, image: Image, time: float) -> None:
        centre, nerve, flap = self._centre, self._place("nerve", time), self._place("flap", time)
        cv2.ellipse(image, _point(centre), (86, 80), 0, 0, 360, (120, 40, 48), -1, cv2.LINE_AA)
        _line(image, nerve + (-14, -22), nerve + (14, 60), (240, 236, 205), 6)
        gap = 12 * (self._done("cut_vessel", time) > 0.8)
        for side in (-1, 1):
            _line(image, centre + (0, side * gap), centre + (side * 12, side * 72), (50, 70, 170), 15)
        if burnt := self._done("seal_vessel", time):
            cv2.circle(image, _point(centre + (0, -gap)), round(4 + 7 * burnt), (70, 48, 25), -1, cv2.LINE_AA)
        for blob in self._fat[round(len(self._fat) * 0.9 * self._done("clear_fat", time)) :]:
            cv2.circle(image, _point(centre + blob), 12, (235, 200, 90), -1, cv2.LINE_AA)
        cv2.ellipse(image, _point(flap), (78, 84), 0, 0, 360, (226, 150, 138), -1, cv2.LINE_AA)
        cv2.ellipse(image, _point(flap), (78, 84), 0, 0, 360, (150, 70, 70), 3, cv2.LINE_AA)
        for stitch in range(math.ceil(5 * self._done("place_stitches", time))):
            _line(image, flap + (55, 44 - 21 * stitch), flap + (92, 38 - 21 * stitch), (70, 30, 120), 4)
        if self._done("place_stitches", time) and self._done("trim_thread", time) < 0.9:
            _line(image, self._place("thread", time), flap + (150, -110), (70, 30, 120), 3)
