"""Trains the compact narrator on narration that is derived from labels."""

import random
from collections.abc import Iterator
from itertools import islice

import numpy as np
import torch

from scrubin.decoding.ledger import Ledger
from scrubin.decoding.spans import Kind
from scrubin.decoding.text import load_tokenizer
from scrubin.narration.sequence import Layout, tokens_used
from scrubin.narration.terms import Terms, split_words
from scrubin.pack import Description, Tensors
from scrubin.training.features import CaseFeatures
from scrubin.training.loop import optimise_together
from scrubin.training.passages import Passage
from scrubin.training.perception import Perception
from scrubin.training.phrasing import varied_title
from scrubin.training.recipe import with_narrator
from scrubin.training.script import Line, Scriptwriter
from scrubin.training.team import team
from scrubin.training.trainee import CompactTrainee

_BATCH, _LENGTH = 2, 250
_SURVEYED_SCENES, _SURVEYED_WINDOWS = 1000, 30
_FINISHING_RATE, _FINISHING_SHARE = 0.25, 0.25

_Frames = list[tuple[CaseFeatures, int]]


def narrators_from_labels(perception: Perception) -> tuple[Description, Tensors, Tensors]:
    """One that has not seen the first fold, to be scored, and the same carried on over every case."""
    plan, training = perception.plan, _Training(perception)
    finishing = int(plan.narrator_steps * _FINISHING_SHARE)
    held_back = training.train(perception.folds[0], plan.narrator_steps - finishing, plan.rate, "Narrator")
    final = training.train([], finishing, plan.rate * _FINISHING_RATE, "Narrator on every case")
    return with_narrator(perception.about, words=training.words), held_back, final


class _Training:
    def __init__(self, perception: Perception) -> None:
        about, plan = perception.about, perception.plan
        self._perception, self._about, self._rng = perception, about, random.Random(plan.seed)
        writer = self._writer(self._frames(without=[]))
        scenes = (islice(writer.scene(), _SURVEYED_WINDOWS) for _ in range(_SURVEYED_SCENES))
        sentences = {line.sentence for scene in scenes for line in scene if line.sentence}
        terms = Terms(about.procedure)
        self.words = sorted({word for sentence in sentences for word in terms.read(split_words(sentence))[1]})
        model = about.narrator.model.folder("tokenizer.json")
        self._tokenizer = load_tokenizer(model)
        tokens = tokens_used(self._tokenizer, about.procedure, sentences)
        self._layout = Layout(about.procedure, self._tokenizer, tokens, about.narrator.variant)
        torch.manual_seed(plan.seed)
        self._trainee = CompactTrainee(model, self._layout, perception.features[0].summaries.shape[-1], plan.tuning)

    def train(self, without: list[str], steps: int, rate: float, description: str) -> Tensors:
        """Carries on from wherever the last call left the weights."""
        about, plan, frames = self._about, self._perception.plan, self._frames(without)
        writer, cases = self._writer(frames), sorted({each.case.name for each, _ in frames})

        def batch_at(step: int) -> list[Passage]:
            self._rng.seed(f"{plan.seed} {cases} {step * team().num_processes + team().process_index}")
            return [self._passage(writer.scene(), frames) for _ in range(_BATCH)]

        settings = about.procedure, about.narrator, about.narrator.model.stamp(), about.thresholds, plan
        checkpoint = self._perception.checkpoint(description, settings, team().num_processes)
        optimise_together(self._trainee, self._trainee.groups(rate), batch_at, steps, checkpoint, description)
        return self._trainee.stored()

    def _frames(self, without: list[str]) -> _Frames:
        features = (each for each in self._perception.features if each.case.name not in without)
        return [(each, index) for each in features for index in range(len(each.case.frames))]

    def _writer(self, frames: _Frames) -> Scriptwriter:
        return Scriptwriter(self._about, [each.case.frames[index] for each, index in frames], self._rng)

    def _passage(self, scene: Iterator[Line], frames: _Frames) -> Passage:
        """A cache as it stands some way into a stream, and then whole windows."""
        layout, settings, rng = self._layout, self._about.narrator, self._rng
        ledger = Ledger(settings.vision_windows, settings.text_tokens)
        ledger.spans.append(layout.context(varied_title(self._about.procedure.title, self._tokenizer, rng)))
        lead_in = rng.choice((0, 8, 16, 32))
        for number, line in enumerate(scene, 1):
            shown = (frames[frame] for frame in line.frames)
            summaries = np.stack([each.summaries[rng.randrange(each.views), index] for each, index in shown])
            sentence = line.sentence if line.sentence and layout.can_spell(line.sentence) else None
            ledger.spans += [layout.vision(summaries, line.brief), *layout.speech(line.stage, sentence)]
            if number == lead_in:
                ledger.trim()
            if number >= lead_in and len(ledger) > _LENGTH:
                break
        # The text that is left from evicted windows is only context.
        kinds = [span.kind for span in ledger.spans]
        seen = range(kinds.index(Kind.VISION), len(kinds))
        return Passage(ledger.spans, [index for index in seen if kinds[index] is not Kind.VISION])
