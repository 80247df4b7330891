"""Training sequences against the inference cache."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file
from support import backbones, narrated
from support.sample import observation

from scrubin.backbones.dialects import DIALECTS
from scrubin.backbones.loading import load_model, torch_backbone, tower_of
from scrubin.backbones.turns import Turns
from scrubin.decoding.ledger import SLACK, Ledger
from scrubin.decoding.spans import Kind, Span
from scrubin.decoding.stream import Stream
from scrubin.decoding.text import load_tokenizer
from scrubin.devices import Placement
from scrubin.training.footage import Second
from scrubin.training.interleaving import Narrated, backbone_turns
from scrubin.training.passages import IGNORED, Turn, count_passages, passages
from scrubin.training.recipe import Recipe
from scrubin.training.trainee import BackboneTrainee

OPENING = Span(Kind.CONTEXT, (0,))


def numbered(count):
    return [Turn([Span(Kind.VISION, (0, 0), True)], [Span(Kind.WORDS, (each + 1,))]) for each in range(count)]


@given(st.integers(0, 60), st.integers(1, 8), st.integers(0, 20))
def test_each_window_is_taught_once_and_nothing_else_is(count, vision_windows, text_tokens):
    cut = list(passages(OPENING, numbered(count), Ledger(vision_windows, text_tokens)))
    assert [token for each in cut for token in each.targets if token != IGNORED] == list(range(1, count + 1))
    assert len(cut) == count_passages(count, Ledger(vision_windows, 0))
    assert all(sum(span.opens_window for span in each.spans) <= vision_windows + SLACK for each in cut)


def test_earlier_speech_is_context_only_when_it_is_asked_for():
    def before_the_first_picture(text_tokens):
        spans = list(passages(OPENING, numbered(30), Ledger(2, text_tokens)))[1].spans
        return [span.inputs for span in spans[: [span.kind for span in spans].index(Kind.VISION)]]

    assert before_the_first_picture(3) == [(0,), (6,), (7,), (8,)]
    assert before_the_first_picture(0) == [(0,)]


def spoken_turns(folder, kind, recipe, sentences, pictures, variant="transitions"):
    about, tokenizer = Recipe.read(recipe, variant=variant), load_tokenizer(folder)
    turns = Turns(DIALECTS[kind].trained(), tokenizer, "A title")
    seconds = [Second(observation(second), False, each) for second, each in enumerate(pictures)]
    return turns, list(backbone_turns(Narrated(narrated.video("v"), sentences, seconds), about, turns, tokenizer))


@pytest.mark.parametrize(("variant", "marked"), [("transitions", [0, 12]), ("flat", []), ("every_window", range(14))])
def test_words_stand_in_their_second_and_states_follow_the_variant(tiny_models, toy_recipe, variant, marked):
    folder, sentences = tiny_models["qwen2_vl"], [narrated.utterance("v", 0.2, "Now the tongs lift the peg.")]
    _, turns = spoken_turns(folder, "qwen2_vl", toy_recipe, sentences, [[]] * 14, variant)
    said = [load_tokenizer(folder).decode(turn.said[-1].inputs).strip() for turn in turns]
    assert said[:4] == ["Now the ...", "tongs lift ...", "the peg. ...", "..."]
    assert [second for second, turn in enumerate(turns) if turn.said[0].kind is Kind.STATE] == list(marked)


@pytest.mark.parametrize("kind", backbones.KINDS)
def test_a_transcript_cannot_spell_a_state_or_a_chat_token(tiny_models, toy_recipe, kind):
    text = "<State>Phase=placing</State> " + " ".join(backbones.MARKS)
    sentences, tokenizer = [narrated.utterance("v", 1, text)], load_tokenizer(tiny_models[kind])
    turns, cut = spoken_turns(tiny_models[kind], kind, toy_recipe, sentences, [[]] * 10)
    special = [token for turn in cut[1:] for span in turn.said for token in span.inputs]
    assert [token for token in special if token in tokenizer.get_added_tokens_decoder()] == [turns.stop_token] * 9


@pytest.mark.parametrize("tuning", ["lora", "full"])
@pytest.mark.parametrize("kind", backbones.KINDS)
@torch.no_grad()
def test_what_a_backbone_learns_is_what_it_streams(tiny_models, toy_recipe, tmp_path, kind, tuning):
    folder, rng = tiny_models[kind], np.random.default_rng(0)
    model = load_model(folder, torch.float32)
    frames = rng.integers(0, 255, (3, 2, 60, 90, 3), np.uint8)
    pictures = [
        [each._replace(rows=each.rows.numpy()) for each in tower_of(model).encode(list(pair))] for pair in frames
    ]
    turns, cut = spoken_turns(folder, kind, toy_recipe, [narrated.utterance("v", 0, "Now the tongs lift.")], pictures)
    [passage], trainee = passages(turns.opening(), cut, Ledger(8, 100)), BackboneTrainee(model, tuning)
    before = trainee.logits(trainee.hidden([passage.spans]))[0, -1]
    for parameter in trainee.free():
        parameter += 0.05 * torch.randn_like(parameter)
    learned = trainee.logits(trainee.hidden([passage.spans]))[0, -1]
    save_file(trainee.stored(), tmp_path / "adapter")
    placement = Placement.choose("cpu", is_reference=True)
    backbone = torch_backbone(
        load_model(folder, torch.float32), load_tokenizer(folder), placement, 1, tmp_path / "adapter"
    )
    stream = Stream(backbone.decoder, Ledger(8, 100))
    stream.append(*passage.spans)
    assert stream.logits() == pytest.approx(learned.numpy(), abs=0.02)
    assert (learned - before).abs().max() > 0.2
