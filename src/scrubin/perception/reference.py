"""The network in PyTorch float32: the reference for the tuned path."""

import torch

from scrubin.pack import Pack
from scrubin.perception.network import Network
from scrubin.perception.sight import Eye, Sight
from scrubin.video.content import Image


def reference_eye(pack: Pack) -> Eye:
    network = Network.of(pack)

    @torch.no_grad()
    def see(crops: Image) -> Sight:
        return Sight(*(output.numpy() for output in network(torch.from_numpy(crops))))

    return see
