"""Fits heads on clips: the default, a forest averaged with a linear model, or the paper's perceptrons."""

import warnings
from collections.abc import Mapping
from itertools import accumulate
from typing import get_args

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.utils.extmath import randomized_svd

from scrubin.arrays import Floats, Indices
from scrubin.coaching.learned.clips import INPUTS, Clips
from scrubin.coaching.learned.networks import LEAF, MOST_LEAVES, Kind, Model, default_inputs, paper_inputs
from scrubin.errors import ScrubinError
from scrubin.pack import Tensors

MODELS = get_args(Kind)
PAPER_LAYERS = (64, 32, 16)
_COMPONENTS = 32  # Principal ones, that the video and the task are each cut down to.
_TREES = 100
_NEVER = -30.0  # The logit of a class that training did not show.


def _layer(name: str, weights: Floats, bias: Floats) -> Tensors:
    return {f"{name}.weights": weights.astype(np.float32), f"{name}.bias": bias.astype(np.float32)}


def _principal(rows: Floats, seed: int) -> tuple[Floats, Floats]:
    """Weights and bias onto the main components."""
    mean = rows.mean(0)
    if not rows.shape[1]:
        return np.empty((0, 0)), mean
    _, spreads, axes = randomized_svd(rows - mean, min(_COMPONENTS, *rows.shape), random_state=seed)
    axes = axes[spreads > 1e-3 * max(spreads[0], 1)].T
    return axes, -mean @ axes


def _output(weights: Floats, bias: Floats, seen: Indices, classes: int) -> tuple[Floats, Floats]:
    """scikit-learn has a column only for the classes that it saw, and a single one for two."""
    full, offsets = np.zeros((len(weights), classes)), np.full(classes, _NEVER)
    offsets[seen] = 0
    columns = seen[-len(bias) :]
    full[:, columns], offsets[columns] = weights, bias
    return full, offsets


def _linear(name: str, rows: Floats, labels: Indices, classes: int) -> Tensors:
    mean, spread = rows.mean(0), rows.std(0)
    spread = spread + 0.1 * np.median(spread) + 1e-6  # A column that is nearly always zero must not be blown up.
    weights, bias = np.zeros((rows.shape[1], 1)), np.zeros(1)
    if len(seen := np.unique(labels)) > 1:
        fitted = LogisticRegression(C=0.05, max_iter=200, tol=1e-3).fit((rows - mean) / spread, labels)
        weights = fitted.coef_.T / spread[:, None]
        bias = fitted.intercept_ - mean @ weights
    return _layer(f"{name}.0", *_output(weights, bias, seen, classes))


def _forest(rows: Floats, targets: Floats, seed: int) -> Tensors:
    """Squared error on one-hot targets is the Gini index, summed over the heads."""
    fitted = ExtraTreesRegressor(
        _TREES, max_features=0.25, min_samples_leaf=2, max_leaf_nodes=MOST_LEAVES, n_jobs=-1, random_state=seed
    )
    return forest_tensors(fitted.fit(rows, targets if targets.shape[1] > 1 else targets[:, 0]))


def forest_tensors(fitted: ExtraTreesRegressor) -> Tensors:
    trees = [each.tree_ for each in fitted.estimators_]
    roots = list(accumulate((tree.node_count for tree in trees[:-1]), initial=0))
    is_leaf = np.concatenate([tree.children_left for tree in trees]) < 0
    children = np.concatenate(
        [np.stack([tree.children_left, tree.children_right], 1) + root for tree, root in zip(trees, roots, strict=True)]
    )
    children[is_leaf] = np.arange(is_leaf.sum())[:, None]  # A leaf holds its row of values in their place.
    return {
        "forest.roots": np.array(roots, np.int32),
        "forest.depth": np.array([max(tree.max_depth for tree in trees)], np.int32),
        "forest.features": np.where(is_leaf, LEAF, np.concatenate([tree.feature for tree in trees])).astype(np.int32),
        "forest.thresholds": np.concatenate([tree.threshold for tree in trees]).astype(np.float32),
        "forest.children": children.astype(np.int32),
        "forest.values": np.concatenate([tree.value[..., 0] for tree in trees])[is_leaf].astype(np.float32),
    }


def _perceptron(name: str, rows: Floats, labels: Indices, classes: int, seed: int) -> Tensors:
    if len(np.unique(labels)) == 1:
        return _linear(name, rows, labels, classes)
    fitted = MLPClassifier(PAPER_LAYERS, max_iter=1000, random_state=seed).fit(rows, labels)
    *hidden, last = zip(fitted.coefs_, fitted.intercepts_, strict=True)
    tensors: Tensors = {}
    for number, (weights, bias) in enumerate([*hidden, _output(*last, fitted.classes_, classes)]):
        tensors |= _layer(f"{name}.{number}", weights, bias)
    return tensors


def fit(
    model: Kind,
    clips: Clips,
    labels: Mapping[str, Indices],
    classes: Mapping[str, int],
    meanings: Floats | None = None,
    seed: int = 0,
) -> Model:
    """`labels` number each head's classes. `meanings` has the embedded definitions of each column of `clips.task`."""
    task = clips.flat("task")
    meanings = np.eye(task.shape[1]) if meanings is None or not task.size else meanings
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        tensors = (_fit_paper if model == "paper" else _fit_default)(clips, labels, classes, meanings, seed)
    return Model(model, tuple(name for name in INPUTS if getattr(clips, name).size), dict(classes), tensors)


def _fit_paper(
    clips: Clips, labels: Mapping[str, Indices], classes: Mapping[str, int], meanings: Floats, seed: int
) -> Tensors:
    tensors = _layer("task", meanings, np.zeros(meanings.shape[1]))
    if clips.tracks.size:
        from scrubin.teaching.recurrent import fit_lstm

        tensors |= fit_lstm(paper_inputs(tensors, clips), clips.tracks, labels, classes, PAPER_LAYERS, seed)
    rows = _checked(paper_inputs(tensors, clips))
    for head, count in classes.items():
        tensors |= _perceptron(f"head.{head}", rows, labels[head], count, seed)
    return tensors


def _fit_default(
    clips: Clips, labels: Mapping[str, Indices], classes: Mapping[str, int], meanings: Floats, seed: int
) -> Tensors:
    axes, bias = _principal(clips.flat("task") @ meanings, seed)
    tensors = _layer("video", *_principal(clips.flat("video"), seed)) | _layer("task", meanings @ axes, bias)
    rows = _checked(default_inputs(tensors, clips))
    tensors |= _forest(rows, np.hstack([np.eye(count)[labels[head]] for head, count in classes.items()]), seed)
    for head, count in classes.items():
        tensors |= _linear(f"head.{head}", rows, labels[head], count)
    return tensors


def _checked(rows: Floats) -> Floats:
    if not rows.size:
        raise ScrubinError("there is nothing to learn from: the clips have no feature that varies")
    return rows
