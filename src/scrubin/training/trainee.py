"""A narrator while it learns: a language model with LoRA, or with all of its weights free."""

from abc import abstractmethod
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import Linear as LoraLinear
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from transformers import LlamaForCausalLM

from scrubin.decoding.spans import Kind, Span
from scrubin.narration.sequence import Layout
from scrubin.pack import Tensors
from scrubin.training.loop import Groups, fastest_dtype, mixed_precision
from scrubin.training.passages import IGNORED, Passage
from scrubin.training.recipe import Tuning
from scrubin.training.team import gathered, team

_RANK = 8
_LENGTH_STEP = 32


def training_dtype(tuning: Tuning) -> torch.dtype:
    """Small updates would be lost on weights in bfloat16."""
    return fastest_dtype(team().device.type) if tuning == "lora" else torch.float32


class Trainee(nn.Module):
    def __init__(self, model: Any, tuning: Tuning) -> None:
        """`model` is transformers' text model, without its output layer."""
        super().__init__()
        self.model = model.train().requires_grad_(tuning == "full")
        self._no_split_modules = [type(model.layers[0]).__name__]  # FSDP shards by these.
        if tuning == "lora":
            targets = ["q_proj", "k_proj", "v_proj", "o_proj"]
            inject_adapter_in_model(LoraConfig(r=_RANK, lora_alpha=2 * _RANK, target_modules=targets), model)
            for parameter in self.free():
                parameter.data = parameter.data.float()

    def free(self) -> list[nn.Parameter]:
        return [parameter for parameter in self.parameters() if parameter.requires_grad]

    def groups(self, rate: float) -> Groups:
        return [(self.free(), rate)]

    @abstractmethod
    def hidden(self, sequences: list[list[Span]]) -> Tensor:
        """Sequences x positions x width, padded at the end."""

    @abstractmethod
    def logits(self, hidden: Tensor) -> Tensor: ...

    def forward(self, batch: list[Passage]) -> Tensor:
        targets = pad_sequence([torch.tensor(each.targets) for each in batch], True, IGNORED).to(self.model.device)
        is_taught = targets != IGNORED
        with mixed_precision(targets.device.type):
            logits = self.logits(self.hidden([each.spans for each in batch])[is_taught])
        # Each passage counts the same, so that the loss does not depend on how a batch is shared among processes.
        weights = (is_taught / is_taught.sum(dim=1, keepdim=True))[is_taught] / len(batch)
        return functional.cross_entropy(logits.float(), targets[is_taught], reduction="none") @ weights

    def stored(self) -> Tensors:
        """What was learned, by its name in a Llama checkpoint."""
        named = self.named_parameters(remove_duplicate=False)
        tensors: dict[str, Tensor] = {name: each for name, each in named if each.requires_grad and "lora_" not in name}
        for name, module in self.named_modules():
            if isinstance(module, LoraLinear):
                tensors[f"{name}.weight.down"] = module.get_parameter("lora_A.default.weight")
                tensors[f"{name}.weight.up"] = module.get_parameter("lora_B.default.weight") * module.scaling["default"]
        return {name: gathered(tensor.detach()).half().numpy() for name, tensor in tensors.items()}


class CompactTrainee(Trainee):
    """Also learns a connector, and embeddings and an output layer for its own tokens."""

    def __init__(self, folder: Path, layout: Layout, feature_width: int, tuning: Tuning = "lora") -> None:
        llama = LlamaForCausalLM.from_pretrained(folder, dtype=training_dtype(tuning))
        super().__init__(llama.model, tuning)
        base = llama.model.embed_tokens.requires_grad_(False).weight.float()

        def like(text: str) -> Tensor:
            return torch.mean(base[layout.encode(f" {text}".replace("_", " "))], dim=0)

        def own_tokens(table: Tensor) -> nn.Parameter:
            marks = table[[layout.encode(text)[0] for text in ("[", "]", "\n")]]
            return nn.Parameter(torch.cat([table[layout.base_tokens], marks]))

        self.embeddings, self.output = own_tokens(base), own_tokens(llama.lm_head.weight.detach().float())
        # Starting from the names' own embeddings lets the model copy them from the first step.
        rows = [
            like(choice) - base.mean(0) if isinstance(choice, str) else torch.randn_like(base[0]) * base.std()
            for choices in layout.columns.values()
            for choice in choices
        ]
        self.connector = nn.Parameter(torch.cat([torch.stack(rows), torch.zeros(feature_width, base.shape[1])]))
        self._base_tokens = layout.base_tokens

    def groups(self, rate: float) -> Groups:
        inner = [parameter for parameter in self.model.parameters() if parameter.requires_grad]
        # These three start from little, so they need a high rate even when the model's is low.
        return [(inner, rate), ([self.connector, self.embeddings, self.output], max(2 * rate, 1e-3))]

    def hidden(self, sequences: list[list[Span]]) -> Tensor:
        with torch.autocast(self.connector.device.type, enabled=False):
            inputs = pad_sequence([torch.cat([self._embed(span) for span in spans]) for spans in sequences], True)
        # The CPU's kernels keep memory for each length that they meet, so few lengths are used.
        padded = functional.pad(inputs, (0, 0, 0, -inputs.shape[1] % _LENGTH_STEP))
        hidden: Tensor = self.model(inputs_embeds=padded, use_cache=False).last_hidden_state
        return hidden[:, : inputs.shape[1]]

    def logits(self, hidden: Tensor) -> Tensor:
        with torch.autocast(hidden.device.type, enabled=False):
            return hidden.float() @ self.output.T

    def stored(self) -> Tensors:
        return {"base_tokens": np.array(self._base_tokens, np.int32), **super().stored()}

    def _embed(self, span: Span) -> Tensor:
        inputs = torch.as_tensor(span.inputs, device=self.connector.device)
        if span.kind is Kind.VISION:
            return inputs @ self.connector
        return (self.model.embed_tokens(inputs) if span.kind is Kind.CONTEXT else self.embeddings[inputs]).float()


class BackboneTrainee(Trainee):
    """The language model of a pretrained video-language model."""

    def __init__(self, whole: Any, tuning: Tuning) -> None:
        super().__init__(whole.get_decoder(), tuning)
        self.lm_head = whole.lm_head.requires_grad_(tuning == "full")
        self.model.activation_checkpointing_enable()
        self._has_grid = whole.config.model_type != "smolvlm"

    def hidden(self, sequences: list[list[Span]]) -> Tensor:
        rows = pad_sequence([self._rows(spans) for spans in sequences], True)
        positions = pad_sequence([_positions(spans) for spans in sequences], True).permute(2, 0, 1).to(rows.device)
        inputs, *additions = rows.split(self.model.config.hidden_size, dim=-1)
        everywhere = torch.ones(rows.shape[:2], dtype=torch.bool, device=rows.device)
        # Qwen3-VL adds more of each picture after its first layers. For text, what is added is zero.
        more = {"visual_pos_masks": everywhere, "deepstack_visual_embeds": [each.flatten(0, 1) for each in additions]}
        return self.model(  # type: ignore[no-any-return]
            inputs_embeds=inputs,
            position_ids=positions if self._has_grid else positions[0],
            attention_mask=everywhere,
            use_cache=False,
            **(more if additions else {}),
        ).last_hidden_state

    def logits(self, hidden: Tensor) -> Tensor:
        return self.lm_head(hidden)  # type: ignore[no-any-return]

    def _rows(self, spans: list[Span]) -> Tensor:
        device = self.model.device
        tokens = [span.inputs for span in spans if isinstance(span.inputs, tuple)]
        table = self.model.embed_tokens(torch.tensor([token for each in tokens for token in each], device=device))
        texts = iter(table.split([len(each) for each in tokens]))
        parts = [
            next(texts) if isinstance(span.inputs, tuple) else torch.tensor(span.inputs).to(device, table.dtype)
            for span in spans
        ]
        widest = max(part.shape[1] for part in parts)
        return torch.cat([functional.pad(part, (0, widest - part.shape[1])) for part in parts])


def _positions(spans: list[Span]) -> Tensor:
    starts = accumulate((span.extent for span in spans), initial=0)
    return torch.from_numpy(np.hstack([span.positions(start) for span, start in zip(spans, starts, strict=False)]).T)
