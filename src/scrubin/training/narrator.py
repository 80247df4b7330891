"""Trains the narrator: a connector, embeddings for its own tokens, and LoRA on the language model."""

import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import Linear as LoraLinear
from torch import Tensor, nn
from torch.nn import functional
from transformers import LlamaForCausalLM

from scrubin.arrays import Floats
from scrubin.corpus.labels import Label
from scrubin.decoding.ledger import Ledger
from scrubin.decoding.spans import Kind, Span
from scrubin.decoding.text import load_tokenizer
from scrubin.narration.sequence import Layout, tokens_used
from scrubin.narration.terms import Terms, split_words
from scrubin.pack import Description, Tensors
from scrubin.training.loop import fastest_dtype, mixed_precision, optimise
from scrubin.training.script import Line, Scriptwriter

_RANK = 8
_BATCH, _LENGTH = 2, 256
_SURVEYED_SCENES, _SURVEYED_WINDOWS = 1000, 30
_IGNORED = -100


class Trainee(nn.Module):
    """The narrator while it learns."""

    def __init__(self, model: Path, layout: Layout, feature_width: int) -> None:
        super().__init__()
        self.llama = LlamaForCausalLM.from_pretrained(model, dtype=fastest_dtype())
        self.llama.eval().requires_grad_(False)
        adapter = LoraConfig(r=_RANK, lora_alpha=2 * _RANK, target_modules=["q_proj", "k_proj", "v_proj", "o_proj"])
        inject_adapter_in_model(adapter, self.llama)
        self.adapter = [parameter for parameter in self.llama.parameters() if parameter.requires_grad]
        for parameter in self.adapter:
            parameter.data = parameter.data.float()
        base = self.llama.model.embed_tokens.weight.float()

        def like(text: str) -> Tensor:
            return torch.mean(base[layout.encode(f" {text}".replace("_", " "))], dim=0)

        def own_tokens(table: Tensor) -> nn.Parameter:
            marks = table[[layout.encode(text)[0] for text in ("[", "]", "\n")]]
            return nn.Parameter(torch.cat([table[layout.base_tokens], marks]))

        self.embeddings, self.output = own_tokens(base), own_tokens(self.llama.lm_head.weight.float())
        # Starting from the names' own embeddings lets the model copy them from the first step.
        rows = [
            like(choice) - base.mean(0) if isinstance(choice, str) else torch.randn_like(base[0]) * base.std()
            for choices in layout.columns.values()
            for choice in choices
        ]
        self.connector = nn.Parameter(torch.cat([torch.stack(rows), torch.zeros(feature_width, base.shape[1])]))
        self._base_tokens = layout.base_tokens

    def embed(self, span: Span) -> Tensor:
        inputs = torch.as_tensor(span.inputs)
        if span.kind is Kind.VISION:
            return inputs @ self.connector
        return (self.llama.model.embed_tokens.weight if span.kind is Kind.CONTEXT else self.embeddings)[inputs].float()

    def forward(self, sequences: list[list[Span]], length: int) -> Tensor:
        """Logits at the first `length` positions of each sequence."""
        inputs = torch.stack([torch.cat([self.embed(span) for span in spans])[:length] for spans in sequences])
        with mixed_precision():
            hidden: Tensor = self.llama.model(inputs_embeds=inputs, use_cache=False).last_hidden_state
        return hidden.float() @ self.output.T

    def stored(self) -> Tensors:
        tensors: dict[str, Tensor] = {"embeddings": self.embeddings, "connector": self.connector, "output": self.output}
        for name, module in self.llama.named_modules():
            if isinstance(module, LoraLinear):
                tensors[f"{name}.weight.down"] = module.get_parameter("lora_A.default.weight")
                tensors[f"{name}.weight.up"] = module.get_parameter("lora_B.default.weight") * module.scaling["default"]
        halves = {name: tensor.detach().half().numpy() for name, tensor in tensors.items()}
        return {"base_tokens": np.array(self._base_tokens, np.int32), **halves}


def next_token_targets(spans: list[Span]) -> list[int]:
    """The loss falls on states, words and ends, but not on the text that is left from evicted windows."""
    targets: list[int] = []
    has_vision = False
    for span in spans:
        has_vision |= span.kind is Kind.VISION
        targets += map(int, span.inputs) if has_vision and span.kind is not Kind.VISION else [_IGNORED] * len(span)
    return targets[1:]


class NarratorTraining:
    def __init__(self, about: Description, labels: list[Label], summaries: Floats, seed: int) -> None:
        """`summaries` holds views x labels x features."""
        self._about, self._labels, self._summaries, self._seed = about, labels, summaries, seed
        self._rng = random.Random(seed)
        writer = Scriptwriter(about, labels, self._rng)
        scenes = (islice(writer.scene(), _SURVEYED_WINDOWS) for _ in range(_SURVEYED_SCENES))
        sentences = {line.sentence for scene in scenes for line in scene if line.sentence}
        terms = Terms(about.procedure)
        self.words = sorted({word for sentence in sentences for word in terms.read(split_words(sentence))[1]})
        model = about.narrator.model.folder("tokenizer.json")
        tokenizer = load_tokenizer(model)
        self.layout = Layout(about.procedure, tokenizer, tokens_used(tokenizer, about.procedure, sentences))
        self._vocabulary = tokenizer.get_vocab_size()
        self._decode = tokenizer.decode
        torch.manual_seed(seed)
        self.trainee = Trainee(model, self.layout, summaries.shape[-1])

    def train(self, cases: set[str], steps: int, rate: float, checkpoint: Path, description: str) -> Tensors:
        """Carries on from wherever the last call left the weights."""
        chosen = [index for index, label in enumerate(self._labels) if label.case in cases]
        writer = Scriptwriter(self._about, [self._labels[index] for index in chosen], self._rng)
        summaries, trainee = self._summaries[:, chosen], self.trainee

        def loss_at(step: int) -> Tensor:
            self._rng.seed(f"{self._seed} {sorted(cases)} {step}")
            sequences = [self._sequence(writer.scene(), summaries) for _ in range(_BATCH)]
            targets = torch.tensor([next_token_targets(spans)[:_LENGTH] for spans in sequences])
            return functional.cross_entropy(trainee(sequences, _LENGTH).transpose(1, 2), targets, ignore_index=_IGNORED)

        ends = [trainee.connector, trainee.embeddings, trainee.output]
        optimise([(trainee.adapter, rate), (ends, 2 * rate)], loss_at, steps, checkpoint, description)
        return trainee.stored()

    def _title(self) -> str:
        """Users choose titles freely, so the narrator learns to speak the same under any."""
        title = self._about.procedure.title
        noise = self._decode([self._rng.randrange(self._vocabulary) for _ in range(self._rng.choice((2, 5, 20)))])
        return self._rng.choice([title, title, title, noise, f"{title}, {noise}"])[:100]

    def _sequence(self, scene: Iterator[Line], summaries: Floats) -> list[Span]:
        """A cache as it stands some way into a stream, and then whole windows."""
        layout, settings, rng = self.layout, self._about.narrator, self._rng
        ledger = Ledger(settings.vision_windows, settings.text_tokens)
        ledger.spans.append(layout.context(self._title()))
        lead_in = rng.choice((0, 8, 16, 32))
        for number, line in enumerate(scene, 1):
            views = [rng.randrange(len(summaries)) for _ in line.frames]
            sentence = line.sentence if line.sentence and layout.can_spell(line.sentence) else None
            ledger.spans += [
                layout.vision(summaries[views, line.frames], line.brief),
                *layout.speech(line.stage, sentence),
            ]
            if number == lead_in:
                ledger.trim()
            if number >= lead_in and len(ledger) > _LENGTH:
                break
        return ledger.spans
