"""The online filter for a pack that tells its phases and steps by the pictures."""

import numpy as np

from scrubin.arrays import Floats, normalised, one_hot, softmax
from scrubin.description import Description
from scrubin.perception.phase import PhaseEvidence, PhaseFilter
from scrubin.perception.workflow import Workflow


def membership(about: Description, part: str) -> Floats:
    """Tracked stages x phases, or x steps: 1 where the stage has that `phase` or `step`."""
    names = list(about.procedure.phases) if part == "phase" else about.procedure.steps
    return np.array([one_hot(getattr(stage, part), names) for stage in about.tracked])


class StageFilter:
    """A hidden Markov filter over the finest stages. The scene's weight says how far each window is believed."""

    def __init__(self, workflow: Workflow, evidence: PhaseEvidence) -> None:
        self._workflow, self._weight = workflow, evidence.weights[-1]
        self._belief, self._second = workflow.start, 0

    def update(self, second: int, instruments: Floats, scene_logits: Floats) -> Floats:
        moved = self._belief @ self._workflow.after(second - self._second, instruments)
        fit = self._workflow.phases @ softmax(self._weight * scene_logits.astype(float))
        self._belief, self._second = normalised(moved * fit), second
        return self._belief @ self._workflow.phases


def stage_filter(about: Description, workflow: Workflow, evidence: PhaseEvidence) -> PhaseFilter | StageFilter:
    """Either gives the chance of each of `about.tracked`."""
    return (StageFilter if about.tracking == "pictures" else PhaseFilter)(workflow, evidence)
