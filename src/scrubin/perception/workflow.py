"""A procedure's order and timing of phases, as a Markov chain."""

from dataclasses import dataclass

import numpy as np

from scrubin.arrays import Floats

_UNSEEN = 0.03  # The pace that is left to a state whose instrument has not appeared: it may have been missed.


@dataclass(frozen=True)
class Workflow:
    """A state is a stretch of a phase, reached from a particular earlier phase."""

    phases: Floats
    """States x phases: 1 where the state belongs to the phase."""
    start: Floats
    """The chance of each state when a recording begins."""
    moves: Floats
    """The chance of leaving each state for each other in one second."""
    awaits: Floats
    """States x instruments: 1 where the state is seldom left before the instrument has appeared."""

    def after(self, seconds: int, appeared: Floats) -> Floats:
        """The transitions over `seconds`, given the chance that each instrument has appeared so far."""
        pace = np.prod(1 - self.awaits * (1 - _UNSEEN) * (1 - appeared), axis=1)
        moves = self.moves * pace[:, None]
        return np.linalg.matrix_power(moves + np.diag(1 - moves.sum(axis=1)), seconds)
