"""`scrubin demo`: draws a simulated case and watches it."""

import random
from typing import Any

from scrubin.api import Watch, watch
from scrubin.simulation.camera import SimulatedCamera
from scrubin.simulation.script import simulate

PACK = "box-trainer"
_FRESH_SEEDS = range(10_000, 1_000_000)  # The pack was trained and scored on lower ones.


def demo(seed: int | None = None, **options: Any) -> Watch:
    """Narrates and coaches a simulated box-trainer case. `options` are those of `watch`."""
    seed = random.choice(_FRESH_SEEDS) if seed is None else seed
    return watch(SimulatedCamera(simulate(seed)), PACK, **{"coach": True, **options})
