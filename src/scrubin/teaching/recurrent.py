"""The first stage of the paper's model: an LSTM over the tracks, trained inside a fusion network and then kept."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import nn

from scrubin.arrays import Floats, Indices
from scrubin.pack import Tensors

_LAYERS, _UNITS = 10, 32
_EPOCHS, _BATCH, _RATE = 20, 8, 1e-3


def lstm_tensors(lstm: nn.LSTM) -> Tensors:
    state, tensors = {name: value.numpy() for name, value in lstm.state_dict().items()}, {}
    for layer in range(lstm.num_layers):
        tensors[f"lstm.{layer}.weights"] = np.hstack([state[f"weight_ih_l{layer}"], state[f"weight_hh_l{layer}"]]).T
        tensors[f"lstm.{layer}.bias"] = state[f"bias_ih_l{layer}"] + state[f"bias_hh_l{layer}"]
    return tensors


def _head(widths: Sequence[int]) -> nn.Module:
    layers = [each for pair in pairwise(widths) for each in (nn.Linear(*pair), nn.ReLU())]
    return nn.Sequential(*layers[:-1])  # It ends in logits, so without the last ReLU.


def fit_lstm(
    others: Floats,
    tracks: Floats,
    labels: Mapping[str, Indices],
    classes: Mapping[str, int],
    hidden: Sequence[int],
    seed: int,
) -> Tensors:
    """`others` are each clip's video and context embeddings. The heads share the LSTM."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        lstm = nn.LSTM(tracks.shape[2], _UNITS, _LAYERS, batch_first=True)
        heads = nn.ModuleList(_head([others.shape[1] + _UNITS, *hidden, count]) for count in classes.values())
        optimiser = torch.optim.Adam([*lstm.parameters(), *heads.parameters()], _RATE, fused=True)
        context, sequences = (torch.tensor(each, dtype=torch.float32) for each in (others, tracks))
        truth = torch.tensor(np.stack([labels[head] for head in classes]), dtype=torch.long)
        for _ in range(_EPOCHS):
            for batch in torch.randperm(len(context)).split(_BATCH):
                fused = torch.cat([context[batch], lstm(sequences[batch])[0][:, -1]], dim=1)
                losses = [
                    nn.functional.cross_entropy(head(fused), each[batch])
                    for head, each in zip(heads, truth, strict=True)
                ]
                optimiser.zero_grad()
                torch.stack(losses).sum().backward()
                optimiser.step()
    return lstm_tensors(lstm)
