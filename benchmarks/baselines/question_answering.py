"""A vision-language model, tuned with LoRA to answer one frame and its context with the trainer's line."""

from collections.abc import Sequence

import torch
from peft import LoraConfig, inject_adapter_in_model

from scrubin.evaluation.feedback.lines import Line, frames_before
from scrubin.evaluation.viewer import Viewer
from scrubin.language.model import Question

from .clips import Videos, context, descend
from .prompted import PROMPT, prompted


def question_answering(
    viewer: Viewer, training: Sequence[Line], test: Sequence[Line], videos: Videos, frames: int, epochs: int, seed: int
) -> list[str]:
    """Each of a clip's `frames` is an example of its own. It changes `viewer`'s weights."""
    torch.manual_seed(seed)
    viewer.replies = None  # The cache belongs to the untuned model.
    model, processor = viewer.loaded
    model.requires_grad_(False)
    attention = ["q_proj", "k_proj", "v_proj", "o_proj"]
    inject_adapter_in_model(LoraConfig(r=16, lora_alpha=16, target_modules=attention), model.get_decoder())
    stops = model.generation_config.eos_token_id
    stop = stops[0] if isinstance(stops, list) else stops

    def loss(batch: list) -> torch.Tensor:
        [(line, image)] = batch
        inputs = dict(viewer.inputs(PROMPT.instructions, Question(context(line), [image])))
        words = processor.tokenizer(f" {line.reference}", add_special_tokens=False, split_special_tokens=True)
        reply = torch.tensor([[*words["input_ids"], stop]], device=model.device)
        added = {"input_ids": reply, "attention_mask": torch.ones_like(reply), "mm_token_type_ids": 0 * reply}
        inputs |= {name: torch.cat([inputs[name], more[:, :-1]], 1) for name, more in added.items() if name in inputs}
        logits = model(**inputs, logits_to_keep=reply.shape[1], use_cache=False).logits
        return torch.nn.functional.cross_entropy(logits[0].float(), reply[0])

    examples = [(training[row], image) for row, images in frames_before(training, videos, frames) for image in images]
    tuned = [parameter for parameter in model.parameters() if parameter.requires_grad]
    descend(loss, examples, [{"params": tuned, "lr": 2e-4}], epochs, 1, "linear", seed)
    return prompted(viewer, test, videos, frames=1)
