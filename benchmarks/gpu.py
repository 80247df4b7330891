"""Streams noise through a model of LiveCC-7B's shape with random weights, so that nothing is downloaded.

python benchmarks/gpu.py [--streams 1] [--seconds 40] [--device cuda] [--tiny]

Each second is two 854x480 frames, LiveCC's prompt, and five decoded tokens. --tiny shrinks the model, to check this
script on a CPU; its figures mean nothing.
"""

import argparse
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from time import perf_counter

import numpy as np
import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import AutoModelForImageTextToText, Qwen2VLConfig

from scrubin.backbones.backbone import TEXT_TOKENS, VISION_WINDOWS, Backbone
from scrubin.backbones.loading import torch_backbone
from scrubin.backbones.turns import Turns
from scrubin.decoding.ledger import Ledger
from scrubin.decoding.stream import Stream
from scrubin.devices import Placement

DECODED, WARM_UP = 5, 3


def config(tiny: bool) -> Qwen2VLConfig:
    width, hidden, layers, heads, key_heads = (256, 512, 2, 2, 1) if tiny else (3584, 18944, 28, 28, 4)
    text = {"hidden_size": width, "intermediate_size": hidden, "num_hidden_layers": layers, "vocab_size": 152064}
    text |= {"num_attention_heads": heads, "num_key_value_heads": key_heads}
    text["rope_parameters"] = {"rope_type": "default", "rope_theta": 1e6, "mrope_section": [16, 24, 24]}
    vision = {"depth": 1 if tiny else 32, "embed_dim": 128 if tiny else 1280, "num_heads": 16, "hidden_size": width}
    return Qwen2VLConfig(text_config=text, vision_config=vision)


def stand_in_tokenizer() -> Tokenizer:
    """Splits the prompt into about as many tokens as Qwen's does."""
    marks = ["<|im_start|>", "<|im_end|>", "<|vision_start|>", "<|vision_end|>"]
    tokenizer = Tokenizer(models.WordLevel({word: index for index, word in enumerate(["?", *marks])}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    return tokenizer


def run(backbone: Backbone, seconds: int) -> tuple[list[float], list[float]]:
    """The time of each second of video, and of each decoded token."""
    frames = list(np.random.default_rng(0).integers(0, 255, (2, 480, 854, 3), np.uint8))
    stream, turns = Stream(backbone.decoder, Ledger(VISION_WINDOWS, TEXT_TOKENS)), Turns(backbone, "A title")
    stream.append(turns.opening())
    windows, tokens = [], []
    for second in range(seconds):
        began = perf_counter()
        stream.append(*turns.show(backbone.tower(frames), second, second + 1), *turns.ask())
        draft = (int(stream.logits().argmax()),)
        for _ in range(DECODED):
            asked = perf_counter()
            draft += (int(stream.logits(draft).argmax()),)
            tokens.append(perf_counter() - asked)
        stream.commit(turns.answer(draft[:-1]))
        windows.append(perf_counter() - began)
    return windows[WARM_UP:], tokens[WARM_UP * DECODED :]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--streams", type=int, default=1)
    parser.add_argument("--seconds", type=int, default=40)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--tiny", action="store_true")
    options = parser.parse_args()
    placement = Placement.choose(options.device, is_reference=False)
    with torch.device(placement.device):
        model = AutoModelForImageTextToText.from_config(config(options.tiny), dtype=placement.dtype)
    parameters = sum(each.numel() for each in model.parameters())
    backbone = torch_backbone(model, stand_in_tokenizer(), placement, options.streams)
    with ThreadPoolExecutor(options.streams) as pool:
        runs = list(pool.map(lambda _: run(backbone, options.seconds), range(options.streams)))
    frames_a_second = sum(2 * len(windows) / sum(windows) for windows, _ in runs)
    token = median(seconds for _, tokens in runs for seconds in tokens)
    print(f"{parameters / 1e9:.2f}B random weights, {placement.device}, {placement.dtype}, {options.streams} stream(s)")
    print(f"{frames_a_second:.1f} frames a second in all; {1000 * token:.1f} ms a token")


if __name__ == "__main__":
    main()
