"""Array types and the little arithmetic that `watch` needs without importing SciPy or PyTorch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


def normalised(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def softmax(logits: Floats) -> Floats:
    return normalised(np.exp(logits - logits.max(axis=-1, keepdims=True)))


def product(rows: Floats, matrix: Floats) -> Floats:
    """`rows @ matrix` without BLAS, whose idle threads would go on spinning and halve the speed of the models."""
    return np.asarray(np.einsum("ij,jk->ik", rows, matrix))


def one_hot(value: object, among: Sequence[object]) -> Floats:
    """All zeros when `value` is not among the choices."""
    return np.array([choice == value for choice in among], np.float32)


def check_shapes(arrays: Mapping[str, NDArray[Any]], shapes: Mapping[str, tuple[int, ...]]) -> None:
    """For stored arrays, which may be damaged, or be those of another pack."""
    for name, shape in shapes.items():
        if arrays[name].shape != shape:
            raise ValueError(f"{name} was fitted for another vocabulary than pack.toml's; train the pack again")
        if not np.isfinite(arrays[name]).all():
            raise ValueError(f"{name} holds values that are not numbers")
