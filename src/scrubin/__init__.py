"""Live commentary on surgical video. For teaching and research, not for clinical decisions."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# Both libraries report usage by default, and read these when they are first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

if TYPE_CHECKING:
    from scrubin.api import watch
    from scrubin.benchmark.run import bench
    from scrubin.engine import Engine
    from scrubin.errors import ScrubinError
    from scrubin.events import Event, Gap, Observation, State, Summary, Triplet, Words, read_events
    from scrubin.training.build import train

__all__ = [
    "Engine",
    "Event",
    "Gap",
    "Observation",
    "ScrubinError",
    "State",
    "Summary",
    "Triplet",
    "Words",
    "bench",
    "read_events",
    "train",
    "watch",
]

_HOMES = {
    "watch": "api",
    "bench": "benchmark.run",
    "Engine": "engine",
    "ScrubinError": "errors",
    "train": "training.build",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `scrubin --help` and `watch` never wait for PyTorch.
    if name not in __all__:
        raise AttributeError(f"module 'scrubin' has no attribute {name!r}")
    return getattr(import_module(f"scrubin.{_HOMES.get(name, 'events')}"), name)
