"""The advice heads at work, in NumPy. `teaching.models` makes their tensors."""

from dataclasses import dataclass
from itertools import count, takewhile
from typing import Literal

import numpy as np

from scrubin.arrays import Floats, product, sigmoid, softmax
from scrubin.coaching.learned.clips import Clips
from scrubin.pack import Tensors

Kind = Literal["default", "paper"]
LEAF = -1  # In place of the feature that a node tests.
MOST_LEAVES = 400  # Of a tree, and so a bound on its depth, whatever a file claims.


def affine(tensors: Tensors, name: str, rows: Floats) -> Floats:
    return np.asarray(product(rows, tensors[f"{name}.weights"]) + tensors[f"{name}.bias"])


def _layers(tensors: Tensors, name: str) -> list[str]:
    return list(takewhile(lambda layer: f"{layer}.bias" in tensors, (f"{name}.{number}" for number in count())))


def perceptron(tensors: Tensors, name: str, rows: Floats) -> Floats:
    *hidden, last = _layers(tensors, name)
    for layer in hidden:
        rows = np.maximum(affine(tensors, layer, rows), 0)
    return softmax(affine(tensors, last, rows))


def lstm(tensors: Tensors, sequences: Floats) -> Floats:
    """The top layer's last state. The gates are in PyTorch's order."""
    states = list(sequences.transpose(1, 0, 2))
    for layer in _layers(tensors, "lstm"):
        hidden = cell = np.zeros((len(sequences), len(tensors[f"{layer}.bias"]) // 4), np.float32)
        for step, below in enumerate(states):
            gates = affine(tensors, layer, np.concatenate([below, hidden], axis=1))
            admit, keep, new, emit = np.split(gates, 4, axis=1)
            cell = sigmoid(keep) * cell + sigmoid(admit) * np.tanh(new)
            states[step] = hidden = sigmoid(emit) * np.tanh(cell)
    return np.asarray(states[-1])


def forest(tensors: Tensors, rows: Floats) -> Floats:
    """The mean of the leaves that each row reaches. The nodes of all trees are numbered as one."""
    features, thresholds, children = (tensors[f"forest.{name}"] for name in ("features", "thresholds", "children"))
    nodes = np.tile(tensors["forest.roots"], (len(rows), 1))
    for _ in range(min(int(tensors["forest.depth"][0]), MOST_LEAVES)):
        is_right = np.take_along_axis(rows, np.maximum(features[nodes], 0), axis=1) > thresholds[nodes]
        nodes = np.where(features[nodes] == LEAF, nodes, children[nodes, is_right.astype(int)])
    # A leaf has no child, and holds its row of values in that place.
    return np.asarray(sum(tensors["forest.values"][leaves] for leaves in children[nodes, 0].T) / nodes.shape[1])


def default_inputs(tensors: Tensors, clips: Clips) -> Floats:
    video, task = affine(tensors, "video", clips.flat("video")), affine(tensors, "task", clips.flat("task"))
    return np.concatenate([video, task, clips.flat("observed"), clips.flat("motion")], axis=1)


def paper_inputs(tensors: Tensors, clips: Clips) -> Floats:
    """The clip's mean embedding, the procedure's and the task's, and the motion embedding once there is one."""
    parts = [clips.video[:, 0].astype(np.float32), affine(tensors, "task", clips.flat("task"))]
    if _layers(tensors, "lstm"):
        parts.append(lstm(tensors, clips.tracks.astype(np.float32)))
    return np.concatenate(parts, axis=1)


@dataclass(frozen=True)
class Model:
    kind: Kind
    inputs: tuple[str, ...]
    classes: dict[str, int]
    """How many each head has."""
    tensors: Tensors

    def chances(self, clips: Clips) -> dict[str, Floats]:
        """Clips x classes for every head, not yet calibrated."""
        clips = clips.only(*self.inputs)
        rows = (paper_inputs if self.kind == "paper" else default_inputs)(self.tensors, clips)
        found = {head: perceptron(self.tensors, f"head.{head}", rows) for head in self.classes}
        if self.kind == "paper":
            return found
        votes = np.split(forest(self.tensors, rows), np.cumsum(list(self.classes.values()))[:-1], axis=1)
        return {head: (linear + vote) / 2 for (head, linear), vote in zip(found.items(), votes, strict=True)}
