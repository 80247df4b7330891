"""What the baselines share: a line's context, and a training loop."""

import random
from collections.abc import Callable, Mapping
from pathlib import Path

import torch
from transformers import get_scheduler

from scrubin.evaluation.feedback.lines import Line
from scrubin.progress import progress

Videos = Mapping[str, Path]


def context(line: Line) -> str:
    return "".join(f"{name}: {text}. " for name, text in (("Procedure", line.procedure), ("Task", line.task)) if text)


def descend(loss: Callable, items: list, groups: list[dict], epochs: int, batch: int, schedule: str, seed: int) -> None:
    """`loss` takes a batch of `items`."""
    draw = random.Random(seed)
    orders = [draw.sample(items, len(items)) for _ in range(epochs)]
    batches = [order[start : start + batch] for order in orders for start in range(0, len(order), batch)]
    optimiser = torch.optim.AdamW(groups, fused=True)
    scheduler = get_scheduler(schedule, optimiser, 0, len(batches))
    for each in progress(batches, "Training a baseline"):
        loss(each).backward()
        optimiser.step()
        scheduler.step()
        optimiser.zero_grad()
