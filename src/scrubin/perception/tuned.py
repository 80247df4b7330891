"""The network on ONNX Runtime, in int8."""

from pathlib import Path

import numpy as np

from scrubin.perception.sight import Eye, Sight
from scrubin.runtime import open_session
from scrubin.video.content import Image

GRAPH = "network.onnx"


def tuned_eye(prepared: Path) -> Eye:
    session = open_session(prepared / GRAPH)

    def see(crops: Image) -> Sight:
        # One at a time: in a batch, a frame's quantisation would depend on its neighbour.
        outputs = [session.run(None, {"crops": crop[None]}) for crop in crops]
        return Sight(*(np.concatenate(parts) for parts in zip(*outputs, strict=True)))

    return see
