"""A Llama-like instruction-tuned model in this process: 8-bit on a CPU, bfloat16 on a GPU."""

from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from threading import Lock

from llguidance import LLTokenizer
from pydantic import BaseModel

from scrubin.decoding.cache import Decoder
from scrubin.decoding.checkpoint import check_family, read_checkpoint
from scrubin.decoding.spans import shared_length
from scrubin.decoding.tuned import CAPACITY, TunedDecoder
from scrubin.hub import Pretrained
from scrubin.language.chat import SETTINGS, TEMPLATE, Chat
from scrubin.language.constrained import chances, write_json
from scrubin.language.model import TextModel, needing
from scrubin.language.questions import Prompt, Question, encodable, strict_schema
from scrubin.language.scorer import Scorer
from scrubin.prepare import prepared_text_model
from scrubin.runtime import may_have_gpu

DEFAULT = Pretrained(id="HuggingFaceTB/SmolLM2-1.7B-Instruct", revision="31b70e2e869a7173562077fd711b654946d38674")


class LocalModel(TextModel):
    def __init__(self, model: str | None = None, device: str | None = None) -> None:
        with needing(model):
            self._model = Pretrained.named(model).pinned() if model and model != DEFAULT.id else DEFAULT
        self.name, self._device = str(self._model), device or ("auto" if may_have_gpu() else "cpu")
        self._lock = Lock()

    @property
    def identity(self) -> object:
        return self._model.stamp()

    def weigh(self, topic: str, readings: Sequence[tuple[str, str]]) -> list[float | None]:
        """By likelihood as plain text, which a small model knows far better than it can tell when asked."""
        return self._remembered([((topic, *pair), partial(self._log_odds, topic, pair)) for pair in readings])

    @cached_property
    def scorer(self) -> Scorer:
        with needing(self.name):
            return Scorer(self._decoder())

    def _decoder(self) -> Decoder:
        folder = self._folder
        if self._device != "cpu":
            from scrubin.decoding.pytorch import TorchDecoder
            from scrubin.decoding.transformer import Transformer
            from scrubin.devices import Placement

            placement = Placement.choose(self._device, is_reference=False)
            if placement.device.type != "cpu":
                return TorchDecoder(Transformer(*read_checkpoint(folder), *placement), CAPACITY)
        return TunedDecoder(prepared_text_model(self._model))

    @cached_property
    def _folder(self) -> Path:
        check_family(self._model.kind(), self.name)  # Before gigabytes are downloaded.
        if b'"chat_template"' not in self._model.file(SETTINGS).read_bytes():
            self._model.optional_file(TEMPLATE)
        return self._model.folder("tokenizer.json", SETTINGS)

    @cached_property
    def _chat(self) -> Chat:
        with needing(self.name):
            return Chat(self._folder)

    @cached_property
    def _vocabulary(self) -> LLTokenizer:
        with needing(self._folder / "tokenizer.json"):
            return LLTokenizer(self._chat.source, eos_token=self._chat.end, slices=LLTokenizer.json_slices())

    def _reply(self, prompt: Prompt, question: Question, schema: type[BaseModel], longest: int) -> str | None:
        with self._lock:
            opening = self._chat.opening(prompt.messages(question.text))
            return write_json(self.scorer, self._vocabulary, opening, strict_schema(schema), longest)

    def _chances(self, prompt: Prompt, question: Question, choices: list[str]) -> dict[str, float]:
        with self._lock:
            opening = self._chat.opening(prompt.messages(question.text))
            spellings = [(*self._chat.text(encodable(choice)), self._chat.end) for choice in choices]
            return dict(zip(choices, chances(self.scorer, opening, spellings), strict=True))

    def _log_odds(self, topic: str, pair: tuple[str, str]) -> float:
        with self._lock:
            first, second = ((self._chat.end, *self._chat.text(encodable(f"{topic}\n\n{each}"))) for each in pair)
            start = shared_length(first, second)
            return -self.scorer.log_likelihood(first, start) + self.scorer.log_likelihood(second, start)
