"""Streaming with the cache against one full pass of the model that training uses, on tiny random weights."""

import numpy as np
import pytest
import torch
from support import toy
from support.sample import PROCEDURE, RECIPE, observation

from scrubin.decoding.cache import Shape
from scrubin.decoding.graph import write_decoder
from scrubin.decoding.ledger import SLACK, Ledger
from scrubin.decoding.pytorch import TorchDecoder
from scrubin.decoding.spans import Kind
from scrubin.decoding.stream import Stream
from scrubin.decoding.text import load_tokenizer
from scrubin.decoding.transformer import Transformer
from scrubin.decoding.tuned import TunedDecoder
from scrubin.errors import ScrubinError
from scrubin.narration.briefing import Briefing
from scrubin.narration.sequence import Layout, tokens_used
from scrubin.narration.weights import Tables, adapted_llama
from scrubin.procedure import Stage
from scrubin.training import loop
from scrubin.training import trainee as training

SENTENCE, FEATURES = "The hook is in view.", 6


class Rig:
    def __init__(self, folder, layers, runtime):
        model = toy.write_llama(folder / "llama", layers)
        tokenizer = load_tokenizer(model)
        self.layout = Layout(PROCEDURE, tokenizer, tokens_used(tokenizer, PROCEDURE, [SENTENCE]))
        self.trainee = training.CompactTrainee(model, self.layout, FEATURES)
        for parameter in (*self.trainee.groups(1)[0][0], self.trainee.connector):
            parameter.data.normal_(0, 0.04)
        tensors = {name: value.astype(np.float32) for name, value in self.trainee.stored().items()}
        self.tables = Tables(*(tensors[name] for name in ("base_tokens", "embeddings", "connector")))
        self.tolerance = {"reference": 0.005, "tuned": 0.1}[runtime]
        if runtime == "reference":
            self.decoder = TorchDecoder(
                Transformer(*adapted_llama(model, tensors), torch.device("cpu"), torch.float32), 1024
            )
        else:
            write_decoder(folder, *adapted_llama(model, tensors))
            self.decoder = TunedDecoder(folder)

    def check(self, windows, vision_windows):
        stream, rng = Stream(self.decoder, Ledger(vision_windows, 30), self.tables.embed), np.random.default_rng(0)
        stream.append(self.layout.context("A title"))
        briefing = Briefing(PROCEDURE, RECIPE.thresholds)
        for second in range(windows):
            stream.append(
                self.layout.vision(
                    rng.normal(size=(2, FEATURES)).astype("f"), briefing.brief(observation(second, "hook"))
                )
            )
            speech = self.layout.speech(Stage("preparation") if second == 1 else None, SENTENCE if second % 3 else None)
            tokens = tuple(token for span in speech for token in span.inputs)
            streamed = []
            if second % 5 != 3:  # A window in which the narrator may not speak asks for no logits.
                stream.logits()
                stream.logits((1, 2, 3))  # A draft that is dropped must leave no trace.
                streamed = [stream.logits(tokens[:end]) for end in range(len(tokens))]
            stream.commit(*speech)
            with torch.no_grad():
                whole = self.trainee.logits(self.trainee.hidden([stream.ledger.spans]))[0].numpy()
            for end, logits in enumerate(streamed):
                assert logits == pytest.approx(whole[end - len(tokens) - 1], abs=self.tolerance)
        assert whole.std() > 5 * self.tolerance
        return stream


@pytest.fixture(autouse=True)
def _float32(monkeypatch):
    for module in (loop, training):
        monkeypatch.setattr(module, "fastest_dtype", lambda *_: torch.float32)


@pytest.mark.parametrize("runtime", ["reference", "tuned"])
def test_streaming_equals_one_full_pass(tmp_path, runtime):
    Rig(tmp_path, 3, runtime).check(windows=8, vision_windows=8)


@pytest.mark.parametrize("runtime", ["reference", "tuned"])
def test_after_eviction_it_equals_a_pass_over_what_is_kept(tmp_path, runtime):
    # With one layer a key depends only on its own token and position, so the two are exactly comparable.
    stream = Rig(tmp_path, 1, runtime).check(windows=30, vision_windows=2)
    kinds = [span.kind for span in stream.ledger.spans]
    assert kinds[:2] == [Kind.CONTEXT, Kind.STATE]
    assert kinds.count(Kind.VISION) <= 2 + SLACK


@pytest.mark.parametrize("words", [500, 10**7])
def test_a_long_title_is_refused(tmp_path, words):
    tokenizer = toy.write_tokenizer(tmp_path)
    with pytest.raises(ScrubinError, match="too long"):
        Layout(PROCEDURE, tokenizer, []).context("word " * words)


def test_heads_that_the_attention_operator_cannot_turn_are_refused_before_anything_is_written(tmp_path):
    with pytest.raises(ValueError, match="multiple of 16, not 24"):
        write_decoder(tmp_path, Shape(1, 48, 2, 2, 24, 1e-5, 1e4, (0,) * 12), lambda _: None)
    assert not list(tmp_path.iterdir())
