"""The network's raw output, whichever runtime produced it."""

from collections.abc import Callable
from typing import NamedTuple

from scrubin.arrays import Floats
from scrubin.video.content import Image


class Sight(NamedTuple):
    """Every array starts with a frames axis. After `summaries` come the logits of `network.Logits`."""

    summaries: Floats
    maps: Floats
    instruments: Floats
    phases: Floats
    actions: Floats
    targets: Floats


Eye = Callable[[Image], Sight]
"""Takes frames x height x width x RGB."""
