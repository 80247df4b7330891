"""The optimisation loop that heads and narrator share: seeded by step, checkpointed and resumable."""

import math
from collections.abc import Callable
from pathlib import Path
from time import monotonic

import torch
from torch import Tensor, nn

from scrubin.errors import ScrubinError
from scrubin.progress import progress
from scrubin.storage import appearing_whole

_CHECKPOINT_SECONDS = 60
_WARM_UP = 0.1


def fastest_dtype() -> torch.dtype:
    """bfloat16 is three times faster where the processor has it, and far slower where it is emulated."""
    capabilities = torch.cpu.get_capabilities()
    return torch.bfloat16 if capabilities.get("avx512_bf16") or capabilities.get("amx_bf16") else torch.float32


def mixed_precision() -> torch.autocast:
    return torch.autocast("cpu", torch.bfloat16, enabled=fastest_dtype() is torch.bfloat16)


def optimise(
    groups: list[tuple[list[nn.Parameter], float]],
    loss_at: Callable[[int], Tensor],
    steps: int,
    checkpoint: Path,
    description: str,
) -> None:
    """Trains each group of parameters at its peak rate. `loss_at` must draw its batch from the step's number alone."""
    parameters = [parameter for group, _ in groups for parameter in group]
    optimiser = torch.optim.AdamW([{"params": group} for group, _ in groups], weight_decay=0.05, fused=True)
    first = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, weights_only=True)
        for parameter, value in zip(parameters, saved["parameters"], strict=True):
            parameter.data.copy_(value)
        first = saved["step"]
        if first < steps:
            optimiser.load_state_dict(saved["optimiser"])
    saved_at = monotonic()
    for step in progress(range(first, steps), description):
        share = (step + 0.5) / steps
        for settings, (_, peak) in zip(optimiser.param_groups, groups, strict=True):
            settings["lr"] = peak * min(share / _WARM_UP, 0.5 + 0.5 * math.cos(math.pi * share))
        torch.manual_seed(step)
        loss = loss_at(step)
        if not loss.isfinite():
            raise ScrubinError(f"{description}: training diverged at step {step}")
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        is_last = step + 1 == steps
        if is_last or monotonic() - saved_at > _CHECKPOINT_SECONDS:
            state = {"step": step + 1, "parameters": [parameter.data for parameter in parameters]}
            with appearing_whole(checkpoint) as draft:
                torch.save({**state, "optimiser": None if is_last else optimiser.state_dict()}, draft)
            saved_at = monotonic()
