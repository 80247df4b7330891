"""What is put to a text model."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue


class Message(NamedTuple):
    role: str
    text: str


@dataclass(frozen=True)
class Question:
    text: str
    images: Sequence[NDArray[np.uint8]] = ()
    """RGB."""


@dataclass(frozen=True)
class Prompt:
    """What a batch of questions shares. An example's reply is JSON or a model for `ask`, and a choice for `choose`."""

    instructions: str
    examples: Sequence[tuple[str, str | BaseModel]] = ()

    def messages(self, question: str) -> list[Message]:
        turns = [("system", self.instructions)]
        for asked, reply in self.examples:
            text = reply if isinstance(reply, str) else json.dumps(reply.model_dump(mode="json"), ensure_ascii=False)
            turns += [("user", asked), ("assistant", text)]
        return [Message(role, encodable(text).strip()) for role, text in (*turns, ("user", question))]


def encodable(text: str) -> str:
    """Without the lone surrogates that a badly encoded file name leaves."""
    return text.encode(errors="replace").decode()


class _Strict(GenerateJsonSchema):
    def field_is_required(self, field: Any, total: bool) -> bool:
        return True

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        return super().model_schema(schema) | {"additionalProperties": False}


def strict_schema(schema: type[BaseModel]) -> dict[str, Any]:
    """As OpenAI's strict mode wants it: every field is required, none has a default, and no other is allowed."""
    return schema.model_json_schema(schema_generator=_Strict)
