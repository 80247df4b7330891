"""A model's own chat template, filled in so that only the template can spell a special token."""

import json
import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer

from scrubin.decoding.spans import Tokens
from scrubin.decoding.text import encode, load_tokenizer
from scrubin.errors import reading
from scrubin.language.questions import Message
from scrubin.textfiles import read_json

SETTINGS, TEMPLATE = "tokenizer_config.json", "chat_template.jinja"
_SLOT = re.compile("\0([0-9]+)\0")


def _refuse(reason: str) -> NoReturn:
    raise TemplateError(reason)


class Chat:
    def __init__(self, folder: Path) -> None:
        self.source = load_tokenizer(folder).to_str()
        described = json.loads(self.source)
        self._added: dict[str, int] = {token["content"]: token["id"] for token in described["added_tokens"]}
        self._marks = re.compile(f"({'|'.join(map(re.escape, sorted(self._added, key=len, reverse=True))) or '(?!)'})")
        # Some models do not flag their control tokens as special, so text goes through a tokenizer that has none.
        self._plain = Tokenizer.from_str(json.dumps(described | {"added_tokens": []}))
        self._about = f"the chat template in {folder}"
        with reading(self._about, TemplateError):
            settings = read_json(folder / SETTINGS)
            spelt = {name: settings.get(name) or "" for name in ("bos_token", "eos_token")}
            self._names = {name: each["content"] if isinstance(each, dict) else each for name, each in spelt.items()}
            self.end = self._added[self._names["eos_token"]]
            is_apart = (folder / TEMPLATE).is_file()
            text = (folder / TEMPLATE).read_text(encoding="utf-8") if is_apart else settings.get("chat_template")
            if not isinstance(text, str):
                raise ValueError("there is none; choose an instruction-tuned model")
            jinja = ImmutableSandboxedEnvironment(
                trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
            )
            self._template = jinja.from_string(text, {"raise_exception": _refuse, "strftime_now": time.strftime})

    def text(self, text: str) -> Tokens:
        return encode(self._plain, text)

    def opening(self, messages: Sequence[Message]) -> Tokens:
        """Up to where the reply begins."""
        slots = [{"role": message.role, "content": f"\0{index}\0"} for index, message in enumerate(messages)]
        with reading(self._about, TemplateError, TypeError):
            frame = self._template.render(
                messages=slots, add_generation_prompt=True, enable_thinking=False, **self._names
            )
        tokens: Tokens = ()
        for index, piece in enumerate(self._marks.split(frame)):
            filled = _SLOT.sub(lambda slot: messages[int(slot[1])].text, piece)
            tokens += (self._added[piece],) if index % 2 else self.text(filled)
        return tokens
