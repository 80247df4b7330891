"""The frozen encoder and the heads on its patch features, in PyTorch."""

from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import Dinov2Model

from scrubin.backbones.weights import load_weights
from scrubin.description import Description, EncoderSettings
from scrubin.errors import ScrubinError, reading
from scrubin.pack import HEADS, Pack

_MEAN, _DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # ImageNet's, as DINOv2 was trained.
_PEAK_SHARE = 1 / 40  # An instrument's score is the mean over this share of the patches, its best.


def load_backbone(settings: EncoderSettings) -> Dinov2Model:
    if (kind := settings.model.kind()) != "dinov2":
        raise ScrubinError(f"{settings.model.id} is a {kind} model, and the encoder must be a dinov2")
    backbone: Dinov2Model = load_weights(Dinov2Model, settings.model.folder(), torch.float32)
    if backbone.config.use_swiglu_ffn:
        raise ScrubinError(f"{settings.model.id} has gated MLPs; the encoder must be a small, base or large dinov2")
    backbone.eval().requires_grad_(False)
    return backbone


class Block(nn.Module):
    """A DINOv2 block under our own names, so that stored packs do not depend on those of transformers."""

    def __init__(self, original: nn.Module, heads: int) -> None:
        super().__init__()
        source = original.state_dict()
        hidden, width = source["mlp.fc1.weight"].shape
        self.heads = heads
        self.attention_norm, self.mlp_norm = nn.LayerNorm(width, eps=1e-6), nn.LayerNorm(width, eps=1e-6)
        self.qkv, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.widen, self.narrow = nn.Linear(width, hidden), nn.Linear(hidden, width)
        self.attention_scale = nn.Parameter(source["layer_scale1.lambda1"].clone())
        self.mlp_scale = nn.Parameter(source["layer_scale2.lambda1"].clone())
        for ours, theirs in (
            (self.attention_norm, ["norm1"]),
            (self.qkv, ["attention.q_proj", "attention.k_proj", "attention.v_proj"]),
            (self.mix, ["attention.o_proj"]),
            (self.mlp_norm, ["norm2"]),
            (self.widen, ["mlp.fc1"]),
            (self.narrow, ["mlp.fc2"]),
        ):
            ours.load_state_dict(
                {key: torch.cat([source[f"{name}.{key}"] for name in theirs]) for key in ("weight", "bias")}
            )

    def forward(self, tokens: Tensor) -> Tensor:
        query, key, value = (
            part.unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for part in self.qkv(self.attention_norm(tokens)).chunk(3, dim=-1)
        )
        attended = functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
        tokens = tokens + self.attention_scale * self.mix(attended)
        return torch.add(tokens, self.mlp_scale * self.narrow(functional.gelu(self.widen(self.mlp_norm(tokens)))))


def _blocks(backbone: Dinov2Model, first: int, count: int) -> nn.Sequential:
    originals = backbone.encoder.layer[first : first + count]
    if len(originals) < count:
        raise ScrubinError(
            f"the encoder has {len(backbone.encoder.layer)} blocks, fewer than frozen_blocks + tuned_blocks"
        )
    return nn.Sequential(*(Block(block, backbone.config.num_attention_heads) for block in originals))


class Encoder(nn.Module):
    """RGB crops to a class token and patch tokens, through DINOv2's first blocks."""

    def __init__(self, backbone: Dinov2Model, settings: EncoderSettings) -> None:
        super().__init__()
        width, height = settings.size
        self.patches = backbone.embeddings.patch_embeddings
        self.blocks = _blocks(backbone, 0, settings.frozen_blocks).requires_grad_(False)
        self.mean = nn.Buffer(255 * torch.tensor(_MEAN))
        self.deviation = nn.Buffer(255 * torch.tensor(_DEVIATION))
        # The class token and the resampled positions are the same for every frame.
        blank = torch.zeros(1, 3, height, width)
        self.offsets = nn.Buffer(backbone.embeddings(blank) - functional.pad(self.patches(blank), (0, 0, 1, 0)))

    def forward(self, crops: Tensor) -> Tensor:
        pixels = ((crops.to(self.mean.dtype) - self.mean) / self.deviation).permute(0, 3, 1, 2)
        tokens: Tensor = self.blocks(functional.pad(self.patches(pixels), (0, 0, 1, 0)) + self.offsets)
        return tokens


def summarise(tokens: Tensor) -> Tensor:
    """One vector for a frame, which the narrator and the view check share."""
    tokens = functional.layer_norm(tokens.float(), tokens.shape[-1:])
    return torch.cat([tokens[:, 0], tokens[:, 1:].mean(1)], dim=1)


class Logits(NamedTuple):
    maps: Tensor
    """Frames x patches x instruments."""
    instruments: Tensor
    phases: Tensor
    actions: Tensor
    """Frames x instruments x (actions + 1): what each would be doing if present. The last is none."""
    targets: Tensor


class Heads(nn.Module):
    def __init__(self, backbone: Dinov2Model, about: Description) -> None:
        super().__init__()
        width, settings, procedure = backbone.config.hidden_size, about.encoder, about.procedure
        self.blocks = _blocks(backbone, settings.frozen_blocks, settings.tuned_blocks)
        self.norm = nn.LayerNorm(width)
        self.locate_hidden, self.locate = nn.Linear(width, 256), nn.Linear(256, len(procedure.instruments))
        nn.init.constant_(self.locate.bias, -4)  # Nearly every patch shows no instrument.
        self.dropout = nn.Dropout(0.3)
        self.phase = nn.Linear(2 * width, len(about.tracked))
        self.action = nn.Linear(width, len(procedure.actions) + 1)
        self.target = nn.Linear(width, len(procedure.targets) + 1)

    def forward(self, tokens: Tensor) -> Logits:
        tokens = self.norm(self.blocks(tokens))
        patches = tokens[:, 1:]
        maps = self.locate(functional.gelu(self.locate_hidden(patches))).float()
        peaks = maps.topk(max(1, round(maps.shape[1] * _PEAK_SHARE)), dim=1).values
        at_instrument = self.dropout(maps.detach().softmax(dim=1).transpose(1, 2) @ patches)
        scene = self.dropout(torch.cat([tokens[:, 0], patches.mean(1)], dim=1))
        return Logits(
            maps,
            peaks.mean(1),
            self.phase(scene).float(),
            self.action(at_instrument).float(),
            self.target(at_instrument).float(),
        )


class Network(nn.Module):
    """Encoder and heads together. The outputs are the fields of `Sight`, in order."""

    def __init__(self, encoder: Encoder, heads: Heads) -> None:
        super().__init__()
        self.encoder, self.heads = encoder, heads

    @classmethod
    def of(cls, pack: Pack) -> Self:
        backbone, settings = load_backbone(pack.about.encoder), pack.about.encoder
        heads = Heads(backbone, pack.about)
        with reading(pack.folder / HEADS, RuntimeError):
            heads.load_state_dict({name: torch.from_numpy(value) for name, value in pack.tensors(HEADS).items()})
        return cls(Encoder(backbone, settings), heads).eval()

    def forward(self, crops: Tensor) -> tuple[Tensor, ...]:
        tokens = self.encoder(crops)
        return (summarise(tokens), *self.heads(tokens))
