"""A static cache with a row for each of several streams. Prefill serves one row; a decoding step serves them all."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from scrubin.arrays import Indices
from scrubin.decoding.cache import close_up
from scrubin.decoding.ledger import Move
from scrubin.decoding.transformer import Transformer

Step = Callable[[], Tensor]
Capture = Callable[[Step], Step]
"""Records a step's operations once, and gives a function that replays them on whatever its inputs hold by then."""


def cuda_graph(device: torch.device, step: Step) -> Step:
    with torch.cuda.device(device):
        side, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            step()  # Libraries set themselves up on first use, which a capture does not allow.
        torch.cuda.current_stream().wait_stream(side)
        with torch.cuda.graph(graph, stream=side, capture_error_mode="thread_local"):
            output = step()

    def replay() -> Tensor:
        with torch.cuda.device(device):
            graph.replay()
        return output

    return replay


class Bank:
    def __init__(self, model: Transformer, rows: int, capacity: int, capture: Capture | None) -> None:
        self._model, shape = model, model.shape

        def zeros(*size: int) -> Tensor:
            return torch.zeros(size, device=model.device, dtype=model.dtype)

        self._keys, self._values = zeros(2, shape.layers, rows, shape.key_heads, capacity, shape.head_width)
        self._places = torch.arange(capacity, device=model.device)
        # A step reads only these, so that a captured one sees each new token.
        self._hidden, self._rotation = zeros(rows, 1, shape.width), zeros(2, rows, 1, shape.head_width // 2)
        self._spare = capacity - 1  # Where a row that sits a step out writes. No stream grows this long.
        self._lengths = torch.full((rows,), self._spare, device=model.device)
        self._replay = capture(lambda: self._step(capacity)) if capture else None

    def prefill(self, row: int, length: int, hidden: Tensor, positions: Indices, additions: Tensor | None) -> Tensor:
        end = length + len(hidden)
        is_visible = self._places[:end] <= self._places[length:end, None]
        mask = is_visible.repeat(self._model.shape.heads // self._model.shape.key_heads, 1)

        def attend(layer: int, queries: Tensor, new_keys: Tensor, new_values: Tensor) -> Tensor:
            keys, values = self._keys[layer, row : row + 1, :, :end], self._values[layer, row : row + 1, :, :end]
            keys[:, :, length:], values[:, :, length:] = new_keys, new_values
            # A group's heads share their keys, so they go through as extra queries.
            return functional.scaled_dot_product_attention(queries.flatten(2, 3), keys, values, mask).reshape(
                queries.shape
            )

        return self._model.logits(hidden[None], self._turns(positions)[:, None], attend, additions)[0]

    def decode(self, rows: list[int], lengths: list[int], hidden: Tensor, positions: Indices) -> Tensor:
        """One token for each of `rows`."""
        places = [dict(zip(rows, lengths, strict=True)).get(row, self._spare) for row in range(len(self._lengths))]
        self._lengths.copy_(torch.tensor(places))
        self._hidden[rows, 0], self._rotation[:, rows, 0] = hidden, self._turns(positions)
        return (self._replay() if self._replay else self._step(max(lengths) + 1))[rows]

    def move(self, row: int, move: Move) -> None:
        kept = torch.tensor(move.kept, device=self._model.device)
        # In float32, since a key may be turned several times before it is evicted.
        cos, sin = self._turns(np.array(move.shifts), torch.float32)
        for keys, values in zip(self._keys[:, row], self._values[:, row], strict=True):
            close_up(keys, values, kept, cos, sin)

    def _turns(self, positions: Indices, dtype: torch.dtype | None = None) -> Tensor:
        return torch.from_numpy(np.stack(self._model.shape.rotation(positions))).to(
            self._model.device, dtype or self._model.dtype
        )

    def _step(self, span: int) -> Tensor:
        """Attends over the first `span` places."""
        is_hidden = (self._places[:span] > self._lengths[:, None])[:, None, None]
        place = self._lengths.view(-1, 1, 1, 1).expand(-1, self._model.shape.key_heads, 1, self._model.shape.head_width)

        def attend(layer: int, queries: Tensor, new_keys: Tensor, new_values: Tensor) -> Tensor:
            keys, values = (
                self._keys[layer].scatter_(2, place, new_keys),
                self._values[layer].scatter_(2, place, new_values),
            )
            # Plain products: a fused kernel would give one query's whole cache to a few of a GPU's cores.
            # Scores are in float32, since some models' are too large for bfloat16 to tell apart.
            scores = (queries[:, :, :, 0].float() * queries.shape[-1] ** -0.5) @ keys[:, :, :span].float().mT
            shares = scores.masked_fill(is_hidden, -torch.inf).softmax(-1).to(values.dtype)
            return torch.matmul(shares, values[:, :, :span])[:, :, :, None]

        return self._model.logits(self._hidden, self._rotation, attend)
