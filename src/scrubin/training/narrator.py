"""Trains the compact narrator on narration that is derived from labels."""

import random
from collections.abc import Iterator
from itertools import islice

import torch

from scrubin.decoding.ledger import Ledger
from scrubin.decoding.spans import Kind
from scrubin.decoding.text import load_tokenizer
from scrubin.description import Description
from scrubin.narration.sequence import Layout, tokens_used
from scrubin.narration.terms import Terms, split_words
from scrubin.pack import Tensors
from scrubin.training.features import CachedFrame
from scrubin.training.loop import optimise_together
from scrubin.training.passages import Passage
from scrubin.training.perception import Perception
from scrubin.training.phrasing import varied_title
from scrubin.training.recipe import with_narrator
from scrubin.training.script import Line, Scriptwriter
from scrubin.training.team import team
from scrubin.training.trainee import CompactTrainee

_BATCH, _LENGTH = 2, 250  # Passages in a step, and about how many tokens each has.
_LEAD_INS = (0, 8, 16, 32)  # Windows before the cache is trimmed.
_SURVEYED_SCENES, _SURVEYED_WINDOWS = 1000, 30  # Enough to meet the words that the narrator will need.
_FINISHING_RATE, _FINISHING_SHARE = 0.25, 0.25  # Of the rate and of the steps, for the run over every case.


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
        writer = Scriptwriter(about, [frame.label for frame in perception.frames()], self._rng)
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
        about, plan, frames = self._about, self._perception.plan, self._perception.frames(without)
        writer = Scriptwriter(about, [frame.label for frame in frames], self._rng)
        cases = sorted({frame.features.case.name for frame in frames})

        def batch_at(step: int) -> list[Passage]:
            self._rng.seed(f"{plan.seed} {cases} {step * team().num_processes + team().process_index}")
            return [self._passage(writer.scene(), frames) for _ in range(_BATCH)]

        settings = about.procedure, about.narrator, about.narrator.model.stamp(), about.thresholds, plan
        checkpoint = self._perception.checkpoint(description, settings, team().num_processes)
        optimise_together(self._trainee, self._trainee.groups(rate), batch_at, steps, checkpoint, description)
        return self._trainee.stored()

    def _passage(self, scene: Iterator[Line], frames: list[CachedFrame]) -> Passage:
        """A cache as it stands some way into a stream, and then whole windows."""
        layout, settings, rng = self._layout, self._about.narrator, self._rng
        ledger = Ledger(settings.vision_windows, settings.text_tokens)
        ledger.spans.append(layout.context(varied_title(self._about.procedure.title, self._tokenizer, rng)))
        lead_in = rng.choice(_LEAD_INS)
        for number, line in enumerate(scene, 1):
            features, index = frames[line.frame]
            summaries = features.summaries[[rng.randrange(features.views) for _ in range(line.views)], index]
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
