"""Loads a transformers network for inference, without the library's progress bars and reports."""

from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from transformers.utils import logging

from scrubin.devices import Placement
from scrubin.errors import Unavailable


def load_network(kind: Any, folder: Path, placement: Placement) -> Any:
    verbosity = logging.get_verbosity()
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        return kind.from_pretrained(folder, dtype=placement.dtype).to(placement.device).eval()
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise Unavailable(f"{folder}: the model cannot be loaded: {cause}") from error
    finally:
        logging.set_verbosity(verbosity)
