"""The yardstick: SmolVLM2-256M streamed on stock transformers in float32, after LiveCC's recipe.

Each second adds two 512 px frames to a cache that is never trimmed, and decodes five tokens. `equal_work` gives the
same model the same pictures and tokens through our engine.
"""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import DynamicCache

from scrubin.backbones.backbone import Backbone
from scrubin.backbones.loading import load_model
from scrubin.decoding.ledger import Ledger
from scrubin.decoding.spans import Kind, Span, Tokens
from scrubin.decoding.stream import Stream
from scrubin.hub import Pretrained
from scrubin.video.content import Image, resize
from scrubin.video.file import VideoFiles
from scrubin.video.windows import Window, windows

MODEL = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
_SIDE, _TOKENS_A_PICTURE, _DECODED = 512, 64, 5


def _pairs(video: Path) -> Iterator[list[Image]]:
    for window in windows(VideoFiles([video])):
        if isinstance(window, Window):
            yield [resize(image, (_SIDE, _SIDE)) for image in (window.images[0], window.images[-1])]


def _median_second(video: Path, seconds: int, work: Callable[[Tokens, int, list[Image]], None]) -> float:
    tokenizer = Tokenizer.from_file(str(_folder() / "tokenizer.json"))
    picture = f"<fake_token_around_image><global-img>{'<image>' * _TOKENS_A_PICTURE}<fake_token_around_image>"
    marks = [perf_counter()]
    for second, pair in enumerate(islice(_pairs(video), seconds)):
        turn = f"\nUser: Time={second:.1f}-{second + 1:.1f}s{picture * 2}<end_of_utterance>\nAssistant:"
        work(tuple(tokenizer.encode(turn).ids), tokenizer.encode("<image>").ids[0], pair)
        marks.append(perf_counter())
    return float(median(np.diff(marks)))


def _folder() -> Path:
    return Pretrained(id=MODEL).pinned().folder("tokenizer.json")


@torch.inference_mode()
def stock(video: Path, seconds: int) -> float:
    """The median seconds of compute for a second of video, on the CPU."""
    model, cache = load_model(_folder(), torch.float32), DynamicCache()

    def work(tokens: Tokens, _: int, pair: list[Image]) -> None:
        inputs = {
            "input_ids": torch.tensor([tokens]),
            "pixel_values": torch.tensor(np.stack(pair)).permute(0, 3, 1, 2)[None] / 127.5 - 1,
        }
        for _ in range(1 + _DECODED):
            inputs = {"input_ids": model(**inputs, cache=cache, use_cache=True, logits_to_keep=1).logits.argmax(-1)}

    return _median_second(video, seconds, work)


def equal_work(video: Path, seconds: int, backbone: Backbone) -> float:
    stream = Stream(backbone.decoder, Ledger(seconds, 0))

    def work(tokens: Tokens, placeholder: int, pair: list[Image]) -> None:
        for picture in backbone.tower(pair):
            start = tokens.index(placeholder)
            stream.append(Span(Kind.WORDS, tokens[:start]), Span(Kind.VISION, picture.rows))
            tokens = tokens[start + _TOKENS_A_PICTURE :]
        stream.append(Span(Kind.WORDS, tokens))
        draft: Tokens = ()
        for _ in range(_DECODED):
            draft += (int(stream.logits(draft).argmax()),)
        stream.logits(draft)
        stream.commit(Span(Kind.WORDS, draft))

    return _median_second(video, seconds, work)
