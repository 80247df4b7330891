"""ONNX Runtime sessions, set up for several models that take turns on a few cores."""

from pathlib import Path

import onnxruntime
from onnxruntime import InferenceSession

onnxruntime.disable_telemetry_events()  # In case the library was imported before this package could turn it off.


def open_session(model: Path) -> InferenceSession:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    # An idle session's threads would otherwise spin on the core that the next stage needs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return InferenceSession(model, options, providers=["CPUExecutionProvider"])
