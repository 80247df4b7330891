"""Checks that a base model's files are only data. A pack may name any model, and transformers obeys what it reads."""

import re
from pathlib import Path

from scrubin.errors import ScrubinError
from scrubin.textfiles import reading_json

CONFIG, WEIGHTS, INDEX = "config.json", "model.safetensors", "model.safetensors.index.json"

_POINTERS = ("transformers_weights", "configuration_files", "backbone")
_MOST_LAYERS, _LARGEST_SIZE, _MOST_SHARDS = 1_000, 1_000_000, 1_000


def check_model(folder: Path) -> None:
    if (folder / "adapter_config.json").exists():
        raise ScrubinError(f"{folder}: adapter_config.json names another model to load; merge the adapter into it")
    with reading_json(folder / CONFIG) as config:
        _check_setting("", config)


def _check_setting(name: str, value: object) -> None:
    if name in _POINTERS and isinstance(value, str | list) and value:
        raise ValueError(f"`{name}` points to other files, and is never followed")
    if "_implementation" in name and "/" in str(value):
        raise ValueError(f"`{name}` names code on huggingface.co, which is never run")
    if isinstance(value, dict):
        for key, each in value.items():
            _check_setting(key, each)
    elif isinstance(value, list):
        for each in value:
            _check_setting(name, each)
    elif isinstance(value, int | float):
        if name.endswith(("layers", "depth", "depths")) and value > _MOST_LAYERS:
            raise ValueError(f"`{name}` is above {_MOST_LAYERS:,}, the limit")
        if name.endswith(("size", "dim", "heads", "labels", "section")) and value > _LARGEST_SIZE:
            raise ValueError(f"`{name}` is above {_LARGEST_SIZE:,}, the limit")


def shard_names(index: Path) -> list[str]:
    with reading_json(index) as document:
        names = sorted(set(document["weight_map"].values()))
        if len(names) > _MOST_SHARDS:
            raise ValueError(f"it lists more than {_MOST_SHARDS:,} files, the limit")
        for name in names:
            if not re.fullmatch(r"\w[\w.-]*\.safetensors", name):
                raise ValueError(f"{name!r} is not a safetensors file in the model's own folder")
    return names
