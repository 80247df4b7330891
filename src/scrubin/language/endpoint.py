"""A model behind an OpenAI-compatible endpoint that the user has named."""

import base64
import io
import json
import os
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, create_model

from scrubin.errors import Unavailable
from scrubin.language.model import TextModel, needing
from scrubin.language.questions import Prompt, Question, strict_schema

if TYPE_CHECKING:
    from scrubin.language.client import Client

KEY, CONCURRENCY = "SCRUBIN_API_KEY", "SCRUBIN_CONCURRENCY"
_OWN_KEYS = {"https://api.openai.com": "OPENAI_API_KEY", "https://generativelanguage.googleapis.com": "GEMINI_API_KEY"}
"""A provider's usual variable goes to that provider alone."""


class EndpointModel(TextModel):
    sees_images = True

    def __init__(self, endpoint: str, model: str | None) -> None:
        try:
            address = urlsplit(endpoint.strip())
            is_address = address.scheme in ("http", "https") and bool(address.hostname) and address.port != 0
        except ValueError:
            is_address = False
        if not is_address:
            raise Unavailable("the endpoint must be an address such as http://localhost:11434/v1")
        if "api-version" in address.query:
            raise Unavailable("give Azure's address as https://RESOURCE.openai.azure.com/openai/v1, with no query")
        if "@" in address.netloc or address.query:
            raise Unavailable(f"the endpoint's address may hold no password or query; put its key in {KEY}")
        if not model:
            raise Unavailable("name the endpoint's model too (--text-model)")
        self._address, self._model = address.geturl().rstrip("/").removesuffix("/chat/completions"), model
        self.name = f"{model} at {self._address}"
        own_key = os.environ.get(_OWN_KEYS.get(f"{address.scheme}://{address.netloc}", KEY))
        self._key = (own_key or os.environ.get(KEY, "")).strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise Unavailable("the endpoint's key has characters that no key has; copy it again")
        with needing(CONCURRENCY):
            self.concurrency = int(os.environ.get(CONCURRENCY) or 4)
            if not 1 <= self.concurrency <= 256:
                raise ValueError("must be from 1 to 256")

    @cached_property
    def _client(self) -> "Client":
        from scrubin.language.client import Client

        return Client(self._address, self._key)

    def _reply(self, prompt: Prompt, question: Question, schema: type[BaseModel], longest: int) -> str | None:
        strict = strict_schema(schema)
        # Said in words too, since some servers ignore `response_format`.
        told = f"{prompt.instructions}\n\nReply with only a JSON object that fits this schema: {json.dumps(strict)}"
        messages: list[dict[str, Any]] = [
            {"role": role, "content": text} for role, text in Prompt(told, prompt.examples).messages(question.text)
        ]
        if len(question.images):
            pictures = [{"type": "image_url", "image_url": {"url": _as_address(each)}} for each in question.images]
            messages[-1]["content"] = [*pictures, {"type": "text", "text": messages[-1]["content"]}]
        text = self._client.complete(self._model, messages, strict, longest)
        answer = (text or "").rpartition("</think>")[2].partition("<think>")[0]  # A draft among thoughts is no answer.
        return _first_object(answer)

    def _chances(self, prompt: Prompt, question: Question, choices: list[str]) -> dict[str, float] | None:
        """1 and 0: not every endpoint gives probabilities."""
        allowed: Any = Literal[*choices]
        schema = create_model("Answer", answer=(allowed, ...))
        examples = [(asked, json.dumps({"answer": reply}, ensure_ascii=False)) for asked, reply in prompt.examples]
        text = self._reply(Prompt(prompt.instructions, examples), question, schema, 64)
        answer = json.loads(text).get("answer") if text else None
        return {choice: float(choice == answer) for choice in choices} if answer in choices else None


def _first_object(text: str) -> str | None:
    """Without the code fence or remarks that an unconstrained model puts around it."""
    try:
        start = text.index("{")
        return text[start : json.JSONDecoder().raw_decode(text, start)[1]]
    except (ValueError, RecursionError):
        return None


def _as_address(image: Any) -> str:
    from PIL import Image

    file = io.BytesIO()
    Image.fromarray(image).save(file, "JPEG", quality=90)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"
