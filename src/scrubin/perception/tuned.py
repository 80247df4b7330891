"""The network on ONNX Runtime, in int8."""

from pathlib import Path

from scrubin.perception.sight import Eye, Sight
from scrubin.runtime import VISION, open_session, run_each


def tuned_eye(prepared: Path) -> Eye:
    session = open_session(prepared / VISION)
    return lambda crops: Sight(*run_each(session, crops))
