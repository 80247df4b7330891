"""Trains the heads on cached features, from whichever labels each frame has."""

from collections import Counter
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from scrubin.arrays import Floats, one_hot
from scrubin.corpus.labels import Label
from scrubin.description import Description
from scrubin.pack import Tensors
from scrubin.perception.network import Heads, Logits, load_backbone
from scrubin.perception.sight import Sight
from scrubin.procedure import Stage
from scrubin.training.features import CachedFrame, CaseFeatures
from scrubin.training.loop import mixed_precision, optimise

_BATCH = 16
_PATCH_SHARE = 0.4  # Training on this share of a boxed frame's patches is 2.5 times faster, and no worse.
_BLOCK_RATE, _HEAD_RATE = 3e-4, 2e-3
_MAP_WEIGHT, _PHASE_WEIGHT, _TRIPLET_WEIGHT = 4.0, 0.3, 0.15


def stage_truth(label: Label, tracked: list[Stage]) -> Floats:
    """Shared evenly among the stages that the label leaves open."""
    fits = np.array(
        [phase == label.phase and (not (step and label.step) or step == label.step) for phase, step in tracked]
    )
    return np.asarray(fits / max(fits.sum(), 1), np.float32)


def _tensor(rows: object) -> Tensor:
    return torch.from_numpy(np.array(rows, np.float32))


def _slot_truth(labels: list[Label], instruments: list[str], slot: str, choices: list[str | None]) -> Tensor:
    """Labels x instruments x choices. All zeros means not labelled."""
    counts = np.zeros((len(labels), len(instruments), len(choices)), np.float32)
    for row, label in zip(counts, labels, strict=True):
        for activity in label.activities or ():
            row[instruments.index(activity.instrument)] += one_hot(getattr(activity, slot), choices)
    return functional.normalize(torch.from_numpy(counts), p=1, dim=-1)


def _choice_loss(scores: Tensor, truth: Tensor) -> Tensor:
    """Cross-entropy with smoothed labels. A few labelled rows do not get the weight of a whole batch."""
    smoothed = 0.9 * truth + 0.1 * truth.mean(dim=-1, keepdim=True)
    return -(smoothed * scores.log_softmax(-1)).sum() / truth.sum().clamp(min=len(truth) / 2)


def _loss(logits: Logits, labels: list[Label], masks: Tensor, about: Description) -> Tensor:
    procedure, names = about.procedure, list(about.procedure.instruments)
    present = _tensor([[name in label.present for name in names] for label in labels])
    known = _tensor([[name in label.instruments for name in names] for label in labels])
    boxed = _tensor([[any(box.instrument == name for box in label.boxes) for name in names] for label in labels])
    # An absent instrument is absent from every patch; a present one needs its box.
    located = torch.maximum(known - present, boxed)
    stages = _tensor([stage_truth(label, about.tracked) for label in labels])
    actions = _slot_truth(labels, names, "action", [*procedure.actions, None])
    targets = _slot_truth(labels, names, "target", [*procedure.targets, None])
    binary = functional.binary_cross_entropy_with_logits
    return (
        binary(logits.instruments, present, known)
        + _MAP_WEIGHT * binary(logits.maps, masks, located[:, None])
        + _PHASE_WEIGHT * _choice_loss(logits.phases, stages)
        + _TRIPLET_WEIGHT * (_choice_loss(logits.actions, actions) + _choice_loss(logits.targets, targets))
    )


def _some_patches(tokens: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
    """A random share of them, with those in a box favoured. The class token, which comes first, always stays."""
    priority = torch.rand(masks.shape[:2]) + 0.3 * masks.amax(dim=2)
    kept = priority.topk(max(1, round(masks.shape[1] * _PATCH_SHARE))).indices[..., None]
    return torch.cat([tokens[:, :1], tokens[:, 1:].take_along_dim(kept, 1)], dim=1), masks.take_along_dim(kept, 1)


def train_heads(
    about: Description, frames: list[CachedFrame], steps: int, seed: int, checkpoint: Path, description: str
) -> Heads:
    labels = [frame.label for frame in frames]
    # Long runs of nearly equal frames would otherwise drown the rest.
    kinds = [(label.case, label.phase, label.step, *sorted(label.present)) for label in labels]
    counts = Counter(kinds)
    chances = np.array([counts[kind] ** -0.5 for kind in kinds])
    torch.manual_seed(seed)
    heads = Heads(load_backbone(about.encoder), about)

    def loss_at(step: int) -> Tensor:
        rng = np.random.default_rng([seed, step])
        rows = rng.choice(len(frames), _BATCH, p=chances / chances.sum())
        picks = [(each, rng.integers(each.views), number) for each, number in (frames[row] for row in rows)]
        tokens, masks = _some_patches(
            torch.from_numpy(np.stack([each.tokens[view, number] for each, view, number in picks])),
            torch.from_numpy(np.stack([each.masks[view, number] for each, view, number in picks])).float(),
        )
        with mixed_precision():
            logits = heads(tokens.float())
        return _loss(logits, [labels[row] for row in rows], masks, about)

    rest = [parameter for name, parameter in heads.named_parameters() if not name.startswith("blocks.")]
    groups = [(list(heads.blocks.parameters()), _BLOCK_RATE), (rest, _HEAD_RATE)]
    optimise(groups, loss_at, steps, checkpoint, description)
    return heads.eval()


def stored(heads: Heads) -> Tensors:
    return {name: tensor.half().numpy() for name, tensor in heads.state_dict().items()}


@torch.no_grad()
def sights(heads: Heads, features: CaseFeatures) -> Sight:
    """What the heads make of a case's plain frames."""
    batches = []
    for start in range(0, len(features.case.frames), _BATCH):
        with mixed_precision():
            batches.append(heads(torch.tensor(features.tokens[0, start : start + _BATCH]).float()))
    _, *logits = zip(*batches, strict=True)  # The maps are large, and calibration has no use for them.
    return Sight(features.summaries[0].astype(np.float32), np.empty(0), *(torch.cat(each).numpy() for each in logits))
