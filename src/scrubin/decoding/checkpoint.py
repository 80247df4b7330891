"""Reads a Llama-like text model's checkpoint, one weight at a time to spare memory."""

from pathlib import Path
from typing import Any

from scrubin.decoding.cache import EMBEDDINGS, OUTPUT, Shape, Weights
from scrubin.errors import ScrubinError, reading
from scrubin.textfiles import reading_json

FAMILIES = ("llama", "mistral", "qwen2", "qwen3")


def check_family(kind: str, name: object) -> None:
    if kind not in FAMILIES:
        raise ScrubinError(f"{name}: only {', '.join(FAMILIES)} models run in process, not {kind}; use an endpoint")


def read_checkpoint(folder: Path) -> tuple[Shape, Weights]:
    """The weights come as float32 arrays."""
    from safetensors import SafetensorError, safe_open

    with reading_json(folder / "config.json") as config:
        check_family(config["model_type"], folder)
        if config.get("mlp_bias") or config.get("attention_bias") or config.get("quantization_config"):
            raise ValueError("quantised weights, and biases on every projection, are not supported")
        shape = Shape.of(config)
    with reading(folder, SafetensorError):
        homes = {name: path for path in folder.glob("model*.safetensors") for name in safe_open(path, "pt").keys()}  # noqa: SIM118

    def weight(name: str) -> Any:
        name = EMBEDDINGS if name == OUTPUT and name not in homes else name
        if name not in homes:
            return None
        with safe_open(homes[name], "pt") as file:  # Closed each time, so that its pages do not pile up.
            return file.get_tensor(name).float().numpy()

    return shape, weight
