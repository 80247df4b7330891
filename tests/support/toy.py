"""A drawn procedure and tiny random models, so that the whole product can be tested without downloads."""

import csv

import cv2
import numpy as np
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import Dinov2Config, Dinov2Model, LlamaConfig, LlamaForCausalLM

TINY_MODELS = """
[encoder]
model.id = '{folder}/encoder'
size = [84, 56]
frozen_blocks = 1
tuned_blocks = 1
[narrator]
model.id = '{folder}/llama'
"""
RECIPE = """
name = "pegs"
licence = "CC0-1.0"
[[data]]
format = "csv"
path = "labels.csv"
[training]
folds = 2
views = 2
head_steps = 120
narrator_steps = 260
{TINY_MODELS}
[procedure]
title = "Peg transfer"
phases.lifting.steps.reach = {{ instruments = ["tongs"] }}
phases.placing = {{}}
instruments.tongs = {{ plural = true }}
instruments.probe = {{}}
actions.lift.says = [["lift", "lifts", "lifting"]]
actions.push.says = [["push", "pushes", "pushing"]]
targets.peg = {{}}
""".replace("{TINY_MODELS}", TINY_MODELS.strip())
SCENES = [("lifting", "tongs", "tongs/lift/peg"), ("placing", "probe", "probe/push/peg")]
SECONDS_A_SCENE = 12

_TEXT = """The tongs are lifting lift the peg. The probe is pushes pushing push peg. We see can we Now now Here here
have in view picture field still keep keeps continue continues to carries carry on stay stays This this operation
reached lifting placing Phase=lifting, Step=reach Step=None Phase=placing, Commentary: Peg transfer"""


def picture(instrument, rng):
    image = np.full((112, 168, 3), (150, 70, 60), float) + rng.normal(0, 6, (112, 168, 3))
    image = image.clip(0, 255).astype(np.uint8)
    colour = {"tongs": (30, 220, 40), "probe": (40, 60, 240)}[instrument]
    return cv2.circle(image, (int(rng.integers(40, 128)), int(rng.integers(35, 77))), 28, colour, -1)


def operation(seed):
    rng = np.random.default_rng(seed)
    return [picture(instrument, rng) for _, instrument, _ in SCENES for _ in range(SECONDS_A_SCENE)]


def write_tokenizer(folder, special=("<|im_end|>",)):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=480, initial_alphabet=alphabet, special_tokens=list(special), show_progress=False
    )
    tokenizer.train_from_iterator([_TEXT.replace("\n", " "), *_TEXT.split()], trainer)
    tokenizer.save(str(folder / "tokenizer.json"))
    return tokenizer


def write_llama(folder, layers=2):
    torch.manual_seed(0)
    sizes = {"hidden_size": 128, "intermediate_size": 192, "num_attention_heads": 4, "num_key_value_heads": 2}
    config = LlamaConfig(vocab_size=512, num_hidden_layers=layers, initializer_range=0.06, **sizes)
    LlamaForCausalLM(config).save_pretrained(folder)
    write_tokenizer(folder)
    return folder


def write_recipe(folder):
    torch.manual_seed(0)
    config = Dinov2Config(hidden_size=32, num_hidden_layers=2, num_attention_heads=2, image_size=56, patch_size=14)
    Dinov2Model(config).save_pretrained(folder / "encoder")
    write_llama(folder / "llama")
    with (folder / "labels.csv").open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["case", "time", "image", "phase", "instruments", "triplets"])
        for case in range(6):
            for second, image in enumerate(operation(case)):
                name = f"{case}-{second}.png"
                cv2.imwrite(str(folder / name), image[..., ::-1])
                rows.writerow([case, second, name, *SCENES[second // SECONDS_A_SCENE]])
    (folder / "recipe.toml").write_text(RECIPE.format(folder=folder))
    return folder / "recipe.toml"
