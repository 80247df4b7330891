"""Where PyTorch runs, in what precision, and how data gets there and back."""

import re
from typing import NamedTuple, Self

import torch

from scrubin.arrays import Floats
from scrubin.errors import ScrubinError


class Placement(NamedTuple):
    device: torch.device
    dtype: torch.dtype

    @classmethod
    def choose(cls, device: str, is_reference: bool) -> Self:
        """`device` is `auto`, `cpu`, `cuda`, `cuda:N` or `mps`."""
        if not (match := re.fullmatch(r"auto|cpu|mps|cuda(?::([0-9]+))?", device)):
            raise ScrubinError(f"unknown device {device!r}; choose auto, cpu, cuda, cuda:N or mps")
        present = {"cuda": torch.cuda.device_count() > int(match[1] or 0), "mps": torch.mps.is_available(), "cpu": True}
        if device == "auto":
            device = next(kind for kind, is_there in present.items() if is_there)
        if not present[device.partition(":")[0]]:
            raise ScrubinError(f"PyTorch finds no {device} device on this machine")
        chosen = torch.device("cuda:0" if device == "cuda" else device)
        has_bfloat16 = chosen.type == "mps" or (chosen.type == "cuda" and torch.cuda.is_bf16_supported(False))
        return cls(chosen, torch.bfloat16 if has_bfloat16 and not is_reference else torch.float32)

    @classmethod
    def fastest(cls, device: str | None = None) -> Self:
        """bfloat16 wherever the hardware computes in it, the CPU included."""
        placement = cls.choose(device or "auto", is_reference=False)
        return placement._replace(dtype=cpu_dtype()) if placement.device.type == "cpu" else placement


def cpu_dtype() -> torch.dtype:
    """bfloat16 is three times faster where the processor has it, and far slower where it is emulated."""
    capabilities = torch.cpu.get_capabilities()
    return torch.bfloat16 if capabilities.get("avx512_bf16") or capabilities.get("amx_bf16") else torch.float32


def upload(tensor: torch.Tensor, device: torch.device) -> torch.Tensor:
    """On CUDA this does not wait for the GPU's earlier work, so the host prepares one stage while another runs."""
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)


def download(tensor: torch.Tensor) -> Floats:
    return torch.empty(tensor.shape, pin_memory=tensor.is_cuda).copy_(tensor).numpy()
