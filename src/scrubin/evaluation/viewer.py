"""A transformers vision-language model in this process, behind the text models' interface."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

from PIL import Image
from pydantic import BaseModel

from scrubin.errors import ScrubinError, reading
from scrubin.hub import Pretrained
from scrubin.language.model import Prompt, Question, TextModel, open_model
from scrubin.language.replies import Replies
from scrubin.storage import cache_folder

# Fetched beside the weights, where a repository has them.
_SETTINGS = (
    "tokenizer_config.json",
    "special_tokens_map.json",
    "chat_template.json",
    "chat_template.jinja",
    "processor_config.json",
    "preprocessor_config.json",
    "generation_config.json",
)


def _processor(folder: Path, config: Any, side: int) -> Any:
    from transformers import PROCESSOR_MAPPING, ProcessorMixin

    family: Any = PROCESSOR_MAPPING[type(config)]
    parts = [part for part in family.get_attributes() if part != "video_processor"]
    unused = dict.fromkeys(set(family.get_attributes()) - set(parts))
    if unused:
        # Frames go in as pictures. A video processor would import torchvision, which a CPU build may lack.
        plain = {
            "get_attributes": classmethod(lambda _: parts),
            "apply_chat_template": ProcessorMixin.apply_chat_template,
        }
        family = type(family.__name__, (family,), plain)
    processor = family.from_pretrained(folder, **unused)
    if tile := getattr(processor.image_processor, "max_image_size", None):
        # This family would blow each frame up into 17 tiles.
        processor.image_seq_len = processor.image_seq_len * side**2 // tile["longest_edge"] ** 2
        processor.image_processor.do_image_splitting = False
        processor.image_processor.max_image_size = processor.image_processor.size = {"longest_edge": side}
    return processor


class Viewer(TextModel):
    """It writes plain text, so it answers only with a schema of one text field. Frames are scaled down to `side`."""

    sees_images = True

    def __init__(self, model: str, device: str | None = None, side: int = 512) -> None:
        self._source, self._device, self._side = Pretrained.named(model).pinned(), device or "auto", side
        self.name = str(self._source)
        self.replies = Replies(cache_folder() / "replies" / "viewer.sqlite")

    @property
    def identity(self) -> object:
        return self._source.stamp(), self._side

    @cached_property
    def loaded(self) -> tuple[Any, Any]:
        """The model and its processor."""
        from scrubin.backbones.loading import load_model
        from scrubin.devices import Placement

        placement = Placement.choose(self._device, is_reference=False)
        for name in _SETTINGS:
            self._source.optional_file(name)
        model = load_model(folder := self._source.folder("tokenizer.json"), placement.dtype)
        with reading(self.name, ImportError):
            return model.to(placement.device).eval(), _processor(folder, model.config, self._side)

    def inputs(self, instructions: str, question: Question) -> Any:
        """One user turn, up to where the reply begins. Not every model takes a system turn."""
        model, processor = self.loaded
        pictures = [Image.fromarray(image) for image in question.images]
        for picture in pictures:
            picture.thumbnail((self._side, self._side))
        content = [{"type": "image", "image": picture} for picture in pictures]
        turn = {"role": "user", "content": [*content, {"type": "text", "text": f"{question.text}\n{instructions}"}]}
        with reading(self.name):
            return processor.apply_chat_template(
                [turn],
                add_generation_prompt=True,
                tokenize=True,
                return_dict=True,
                return_tensors="pt",
                sanitize_control_tokens=True,
            ).to(model.device, model.dtype)

    def _reply(self, prompt: Prompt, question: Question, schema: type[BaseModel], longest: int) -> str | None:
        [field] = schema.model_fields
        model, processor = self.loaded
        inputs = self.inputs(prompt.instructions, question)
        tokens = model.generate(**inputs, max_new_tokens=longest, do_sample=False)[0, inputs["input_ids"].shape[1] :]
        text = " ".join(processor.decode(tokens, skip_special_tokens=True).split())
        return json.dumps({field: text}) if text else None

    def _chances(self, prompt: Prompt, question: Question, choices: list[str]) -> None:
        raise ScrubinError(f"{self.name} describes pictures; it cannot be a judge")


def open_viewer(model: TextModel | str, endpoint: str | None = None, device: str | None = None) -> TextModel:
    """A model that sees frames: by name at `endpoint`, or else a folder or `owner/name` on huggingface.co."""
    if isinstance(model, TextModel):
        return model
    return open_model(model, endpoint) if endpoint else Viewer(model, device)
