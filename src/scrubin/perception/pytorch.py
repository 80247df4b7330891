"""The network in PyTorch: the float32 reference for the tuned path, and the path on a GPU."""

import torch

from scrubin.pack import Pack
from scrubin.perception.network import Network
from scrubin.perception.sight import Eye, Sight
from scrubin.video.content import Image


def torch_eye(pack: Pack, device: torch.device) -> Eye:
    network = Network.of(pack).to(device)

    @torch.no_grad()
    def see(crops: Image) -> Sight:
        return Sight(*(output.cpu().numpy() for output in network(torch.from_numpy(crops).to(device))))

    return see
