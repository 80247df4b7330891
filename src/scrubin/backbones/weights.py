"""Loads a model with transformers, on the same terms whoever made it."""

from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError

from scrubin.errors import reading


def load_weights(model_class: Any, folder: Path, dtype: torch.dtype) -> Any:
    with reading(folder, RuntimeError, SafetensorError):
        # Left to its configuration, a model could name an attention kernel that is then downloaded and run.
        model, report = model_class.from_pretrained(
            folder, dtype=dtype, attn_implementation="sdpa", use_safetensors=True, output_loading_info=True
        )
        if missing := sorted(report["missing_keys"]):  # They would be left random.
            raise ValueError(f"the model's files lack {missing[0]}")
    return model
