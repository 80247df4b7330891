"""What each instrument is doing: the heads' view, weighed against what is usual in the phase."""

from dataclasses import dataclass

import numpy as np

from scrubin.arrays import Floats
from scrubin.procedure import Procedure


@dataclass(frozen=True)
class TripletEvidence:
    usual: Floats
    """Phases x activities: the chance of each, given its instrument."""
    weights: Floats
    """For what is usual, for the action head and for the target head."""


class Activities:
    """Indexes a procedure's activities. Methods work on one window or on a stack of them."""

    def __init__(self, procedure: Procedure) -> None:
        names: tuple[list[str | None], ...] = (
            [*procedure.instruments],
            [*procedure.actions, None],
            [*procedure.targets, None],
        )
        self.instrument, self._action, self._target = np.array(
            [[choices.index(part) for part, choices in zip(each, names, strict=True)] for each in procedure.activities]
        ).T
        self.siblings = (self.instrument[:, None] == self.instrument).astype(float)

    def clues(self, usual: Floats, phases: Floats, actions: Floats, targets: Floats) -> Floats:
        """Three logits for each activity, in the order of `TripletEvidence.weights`."""
        seen = actions[..., self.instrument, self._action], targets[..., self.instrument, self._target]
        return np.stack([np.log(phases @ usual), *seen], axis=-1)

    def given_instrument(self, clues: Floats, weights: Floats) -> Floats:
        odds = np.exp((clues @ weights).astype(float))
        return np.asarray(odds / (odds @ self.siblings))
