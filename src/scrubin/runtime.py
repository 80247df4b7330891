"""ONNX Runtime sessions, set up for several models that take turns on a few cores."""

import os
import shutil
import sys
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnxruntime import InferenceSession

from scrubin.arrays import Floats
from scrubin.errors import Unavailable

VISION = "vision.onnx"

onnxruntime.disable_telemetry_events()  # In case the library was imported before this package could turn it off.


def open_session(model: Path) -> InferenceSession:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    # The library ignores the variable by which users and launchers share out cores. 0 is its default.
    threads = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    options.intra_op_num_threads = int(threads) if threads.isdecimal() else 0
    # An idle session's threads would otherwise spin on the core that the next stage needs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    try:
        return InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # The library's errors have no common class.
        raise Unavailable(f"{model.parent}: the cached model does not load; delete that folder ({error})") from error


def run_each(session: InferenceSession, crops: NDArray[np.uint8]) -> list[Floats]:
    """One picture at a time: in a batch, a picture's quantisation would depend on its neighbour."""
    outputs = [session.run(None, {"crops": crop[None]}) for crop in crops]
    return [np.concatenate(parts) for parts in zip(*outputs, strict=True)]


def may_have_gpu() -> bool:
    """A quick look that spares a machine without one the seconds that PyTorch takes to import."""
    return (
        sys.platform == "darwin"
        or bool(shutil.which("nvidia-smi"))
        or any(Path(each).exists() for each in ("/dev/nvidiactl", "/dev/kfd"))
    )
