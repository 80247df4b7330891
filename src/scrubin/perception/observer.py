"""Turns each window into an observation."""

from dataclasses import astuple
from typing import NamedTuple

import numpy as np

from scrubin.arrays import Floats
from scrubin.events import Observation, Triplet
from scrubin.pack import Description
from scrubin.perception.calibration import Calibration
from scrubin.perception.instruments import Smoother, locate
from scrubin.perception.phase import PhaseFilter
from scrubin.perception.sight import Eye, Sight
from scrubin.perception.triplets import Activities
from scrubin.perception.view import ViewJudge, is_blank, is_unchanged, thumbnail
from scrubin.video.windows import Window

_FAINTEST_TRIPLET = 0.005
_DIGITS = 5


class Seen(NamedTuple):
    observation: Observation
    summaries: Floats
    """The encoder's features, for the narrator."""
    is_still: bool = False


class Observer:
    def __init__(self, about: Description, calibration: Calibration, eye: Eye) -> None:
        self._about, self._calibration, self._eye = about, calibration, eye
        self._view = ViewJudge(calibration.familiarity)
        self._smoother = Smoother()
        self._phases = PhaseFilter(calibration.workflow, calibration.phases)
        self._activities = Activities(about.procedure)
        self._latest: tuple[Floats, Seen] | None = None

    def observe(self, window: Window) -> Seen:
        start, end = window.second, window.second + 1
        thumbnails = [thumbnail(crop) for crop in window.crops]
        if any(map(is_blank, thumbnails)):
            self._latest = None
            return Seen(Observation(start=start, end=end, view="blank"), np.empty(0))
        if self._latest and all(is_unchanged(small, self._latest[0]) for small in thumbnails):
            # A frozen picture is no new evidence.
            observation, summaries, _ = self._latest[1]
            return Seen(observation.model_copy(update={"start": float(start), "end": float(end)}), summaries, True)
        sight = self._eye(window.crops)
        view = self._view.judge(sight.summaries)
        observation = self._inside(window, sight) if view == "inside" else Observation(start=start, end=end, view=view)
        self._latest = thumbnails[-1], Seen(observation, sight.summaries)
        return self._latest[1]

    def _inside(self, window: Window, sight: Sight) -> Observation:
        procedure, calibration = self._about.procedure, self._calibration
        instruments = calibration.instruments.chances(self._smoother.update(window.second, sight.instruments.mean(0)))
        phases = self._phases.update(window.second, instruments, sight.phases.mean(0))
        clues = self._activities.clues(calibration.triplets.usual, phases, sight.actions.mean(0), sight.targets.mean(0))
        doing = self._activities.given_instrument(clues, calibration.triplets.weights)
        chances = (doing * instruments[self._activities.instrument]).round(_DIGITS)
        candidates = ((procedure.activities[index], chances[index]) for index in np.argsort(-chances, kind="stable"))
        boxes = {}
        for index, name in enumerate(procedure.instruments):
            if instruments[index] >= self._about.thresholds.instrument:
                clearest = sight.maps[sight.instruments[:, index].argmax(), :, index]
                boxes[name] = np.round(
                    astuple(window.area.place(locate(clearest, self._about.encoder.grid))), 3
                ).tolist()
        return Observation(
            start=window.second,
            end=window.second + 1,
            view="inside",
            phases=dict(zip(procedure.phases, phases.round(_DIGITS).tolist(), strict=True)),
            instruments=dict(zip(procedure.instruments, instruments.round(_DIGITS).tolist(), strict=True)),
            boxes=boxes,
            triplets=[
                Triplet(**activity._asdict(), confidence=chance)
                for activity, chance in candidates
                if chance >= _FAINTEST_TRIPLET and procedure.instruments[activity.instrument].does
            ],
        )
