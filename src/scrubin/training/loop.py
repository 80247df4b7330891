"""The optimisation loop that heads and narrators share: seeded by step, checkpointed and resumable."""

import math
from collections.abc import Callable
from pathlib import Path
from pickle import UnpicklingError
from time import monotonic

import torch
from torch import Tensor, nn
from torch.optim import Optimizer

from scrubin.devices import Placement
from scrubin.errors import ScrubinError
from scrubin.progress import progress
from scrubin.storage import appearing_whole, fingerprint
from scrubin.training.team import gathered, sharded_like, team

_CHECKPOINT_SECONDS = 60
_QUICK_SAVE = 3  # Seconds. A model that takes longer saves less often.
_WARM_UP = 0.1  # The share of the steps in which the rate rises.

Groups = list[tuple[list[nn.Parameter], float]]
"""Parameters, and their peak learning rate."""


def fastest_dtype(device: str) -> torch.dtype:
    return Placement.fastest(device).dtype


def mixed_precision(device: str = "cpu") -> torch.autocast:
    return torch.autocast(device, torch.bfloat16, enabled=fastest_dtype(device) is torch.bfloat16)


def checkpoint_in(work: Path, *settings: object) -> Path:
    """`settings` must be all that the weights depend on."""
    return work / "checkpoints" / f"{fingerprint(*settings)}.pt"


def optimise(groups: Groups, loss_at: Callable[[int], Tensor], steps: int, checkpoint: Path, description: str) -> None:
    """In this process alone. `loss_at` must draw its batch from the step's number alone."""
    _run(_optimiser(groups), loss_at, steps, checkpoint, description, is_shared=False)


def optimise_together(
    model: nn.Module, groups: Groups, batch_at: Callable[[int], object], steps: int, checkpoint: Path, description: str
) -> None:
    """`model` turns this process's share of a step's batch into a loss."""
    shared, optimiser = team().prepare(model, _optimiser(groups))
    _run(optimiser, lambda step: shared(batch_at(step)), steps, checkpoint, description, is_shared=True)
    team().free_memory()


def _optimiser(groups: Groups) -> Optimizer:
    return torch.optim.AdamW([{"params": group, "peak": peak} for group, peak in groups], weight_decay=0.05, fused=True)


@torch.no_grad()
def _resume(optimiser: Optimizer, parameters: list[Tensor], checkpoint: Path) -> int:
    try:
        saved = torch.load(checkpoint, weights_only=True, mmap=True)
    except (OSError, RuntimeError, UnpicklingError) as error:
        raise ScrubinError(f"{checkpoint}: this checkpoint is damaged; delete it and run again") from error
    for parameter, value in zip(parameters, saved["parameters"], strict=True):
        parameter.copy_(sharded_like(value, parameter))
    if saved["optimiser"]:
        for index, moments in saved["optimiser"]["state"].items():
            moments.update({name: sharded_like(value.clone(), parameters[index]) for name, value in moments.items()})
        optimiser.load_state_dict(saved["optimiser"])
    return int(saved["step"])


def _save(optimiser: Optimizer, parameters: list[Tensor], step: int, is_last: bool, checkpoint: Path | None) -> None:
    """Every process helps to gather the state, but only one has a `checkpoint`. A finished run needs no moments."""
    moments = None if is_last else optimiser.state_dict()
    state = gathered({"parameters": [each.detach() for each in parameters], "optimiser": moments})
    if checkpoint:
        with appearing_whole(checkpoint) as draft:
            torch.save({"step": step, **state}, draft)


def _share_of_peak(done: float) -> float:
    """A straight warm-up, and then half a cosine."""
    return min(done / _WARM_UP, 0.5 + 0.5 * math.cos(math.pi * done))


def _run(
    optimiser: Optimizer,
    loss_at: Callable[[int], Tensor],
    steps: int,
    checkpoint: Path,
    description: str,
    is_shared: bool,
) -> None:
    parameters = [parameter for group in optimiser.param_groups for parameter in group["params"]]
    peaks = [group["peak"] for group in optimiser.param_groups]
    first = _resume(optimiser, parameters, checkpoint) if checkpoint.exists() else 0
    is_writer, due = not is_shared or team().is_main_process, monotonic() + _CHECKPOINT_SECONDS
    for step in progress(range(first, steps), description) if is_writer else range(first, steps):
        for settings, peak in zip(optimiser.param_groups, peaks, strict=True):
            settings["lr"] = peak * _share_of_peak((step + 0.5) / steps)
        torch.manual_seed(step)
        loss = loss_at(step)
        # All processes must stop, or save, at the same step.
        flags = torch.tensor([not loss.isfinite(), monotonic() > due], dtype=torch.float32, device=loss.device)
        has_diverged, is_due = (team().reduce(flags) if is_shared else flags).tolist()
        if has_diverged:
            raise ScrubinError(f"{description}: training diverged at step {step}; try a lower `learning_rate`")
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        if (is_last := step + 1 == steps) or is_due:
            began = monotonic()
            _save(optimiser, parameters, step + 1, is_last, checkpoint if is_writer else None)
            due = monotonic() + _CHECKPOINT_SECONDS * max(1, (monotonic() - began) / _QUICK_SAVE)
