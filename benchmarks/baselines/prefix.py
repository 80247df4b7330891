"""An image encoder whose mean over three frames becomes an 8-token prefix for GPT-2."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer

from scrubin.evaluation.feedback.lines import Line, frames_before
from scrubin.hub import Pretrained
from scrubin.motion.pretrained import as_input
from scrubin.video.content import resize

from .clips import Videos, context, descend
from .prompted import LONGEST

PREFIX, FRAMES, SIZE = 8, 3, (224, 154)


class Captioner(nn.Module):
    def __init__(self, encoder: Pretrained, decoder: Pretrained) -> None:
        super().__init__()
        folder = decoder.folder("tokenizer.json")
        self.tokenizer = AutoTokenizer.from_pretrained(folder, split_special_tokens=True)
        self.encoder = AutoModel.from_pretrained(encoder.folder())
        self.decoder = AutoModelForCausalLM.from_pretrained(folder)
        width, seen = self.decoder.config.hidden_size, len(self.see([np.zeros((8, 8, 3), np.uint8)]))
        self.mapper = nn.Sequential(nn.Linear(seen, width), nn.Tanh(), nn.Linear(width, PREFIX * width))

    def see(self, images: list) -> torch.Tensor:
        pixels = as_input([resize(image, SIZE) for image in images], self.encoder.device)
        return self.encoder(pixels).pooler_output.flatten(1).mean(0)

    def tokens(self, text: str) -> list[int]:
        return self.tokenizer(text, add_special_tokens=False)["input_ids"]

    def rows(self, seen: torch.Tensor, line: Line, reply: Sequence[int] = ()) -> torch.Tensor:
        tokens = torch.tensor([*self.tokens(f"{context(line)}Feedback:"), *reply])
        return torch.cat([self.mapper(seen).view(PREFIX, -1), self.decoder.get_input_embeddings()(tokens)])

    def loss(self, batch: list[tuple[torch.Tensor, Line]]) -> torch.Tensor:
        replies = [[*self.tokens(f" {line.reference}"), self.tokenizer.eos_token_id] for _, line in batch]
        rows = [self.rows(*each, reply[:-1]) for each, reply in zip(batch, replies, strict=True)]
        hidden = self.decoder.base_model(inputs_embeds=pad_sequence(rows, batch_first=True)).last_hidden_state
        ends = [hidden[at, len(rows[at]) - len(reply) : len(rows[at])] for at, reply in enumerate(replies)]
        wanted = torch.tensor([token for reply in replies for token in reply])
        return nn.functional.cross_entropy(self.decoder.lm_head(torch.cat(ends)), wanted)

    @torch.no_grad()
    def say(self, images: list, line: Line) -> str:
        rows, end = self.rows(self.see(images), line)[None], self.tokenizer.eos_token_id
        settings = {"max_new_tokens": LONGEST, "do_sample": False, "pad_token_id": end, "eos_token_id": end}
        tokens = self.decoder.generate(inputs_embeds=rows, attention_mask=torch.ones(rows.shape[:2]), **settings)
        return " ".join(self.tokenizer.decode(tokens[0], skip_special_tokens=True).split())


def prefix(
    encoder: Pretrained,
    decoder: Pretrained,
    training: Sequence[Line],
    test: Sequence[Line],
    videos: Videos,
    epochs: int,
    tunes_encoder: bool,
    seed: int,
) -> list[str]:
    torch.manual_seed(seed)
    model = Captioner(encoder, decoder)
    model.encoder.requires_grad_(tunes_encoder)
    clips = frames_before(training, videos, FRAMES)
    examples = [(images if tunes_encoder else model.see(images), training[row]) for row, images in clips]

    def loss(batch: list) -> torch.Tensor:
        return model.loss([(model.see(seen) if tunes_encoder else seen, line) for seen, line in batch])

    # The paper's rate for the pretrained parts is 5e-6 over 30 epochs. A shorter run goes as far in fewer steps.
    pretrained = [each for part in (model.encoder, model.decoder) for each in part.parameters() if each.requires_grad]
    groups = [{"params": model.mapper.parameters(), "lr": 3e-4}, {"params": pretrained, "lr": 5e-6 * 30 / epochs}]
    model.decoder.train()
    descend(loss, examples, groups, epochs, 8, "cosine", seed)
    said = {row: model.eval().say(images, test[row]) for row, images in frames_before(test, videos, FRAMES)}
    return [said[row] for row in range(len(test))]
