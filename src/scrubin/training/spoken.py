"""Trains a narrator, compact or pretrained, on a corpus's speech."""

import math
import random
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

import numpy as np
import torch

from scrubin.backbones.backbone import TEXT_TOKENS, VISION_WINDOWS
from scrubin.backbones.dialects import dialect_of
from scrubin.backbones.loading import load_model
from scrubin.backbones.turns import Turns
from scrubin.corpus.store import SENTENCES, Corpus, Video
from scrubin.decoding.ledger import Ledger
from scrubin.decoding.text import load_tokenizer
from scrubin.description import Description
from scrubin.errors import ScrubinError
from scrubin.narration.sequence import Layout, tokens_used
from scrubin.narration.terms import Terms
from scrubin.pack import ADAPTER, NARRATOR, Tensors
from scrubin.training.footage import Second, read_footage, seconds_in
from scrubin.training.interleaving import Narrated, backbone_turns, compact_turns
from scrubin.training.loop import checkpoint_in, optimise_together
from scrubin.training.passages import Passage, count_passages, passages
from scrubin.training.phrasing import varied_title
from scrubin.training.recipe import Training, with_narrator
from scrubin.training.sentences import shared_words, short_forms
from scrubin.training.team import team
from scrubin.training.trainee import BackboneTrainee, CompactTrainee, Trainee, training_dtype

_REVISION = 1  # Raise it when the sequences change.
_MIXED = 6  # Videos whose passages are shuffled together, and so are in memory together.


class SpokenTraining(ABC):
    file: str
    """Where a pack keeps what `train` returns."""

    def __init__(self, about: Description, plan: Training, corpus: Corpus, videos: list[Video]) -> None:
        self.about = with_narrator(about, learned_from="speech")
        self._plan, self._corpus, self._videos = plan, corpus, videos
        self._model = about.narrator.model.folder("tokenizer.json")
        self._tokenizer = load_tokenizer(self._model)

    @abstractmethod
    def _trainee(self, example: Second) -> Trainee: ...

    @abstractmethod
    def _ledger(self, keeps_speech: bool) -> Ledger: ...

    @abstractmethod
    def _passages(self, narrated: Narrated, title: str, ledger: Ledger, rng: random.Random) -> Iterator[Passage]: ...

    def train(self, footage: list[Path], work: Path) -> Tensors:
        """`footage` has each video's. The first epochs have earlier speech as context, and the last the title alone."""
        plan, processes = self._plan, team().num_processes
        count, passage = self._numbered_passages(footage)

        def batch_at(step: int) -> list[Passage]:
            """A last batch that is short is filled with the last passage."""
            first = (step * processes + team().process_index) * plan.batch
            return [passage(min(number, count - 1)) for number in range(first, first + plan.batch)]

        torch.manual_seed(plan.seed)
        trainee = self._trainee(next(second for folder in footage for second in read_footage(folder)))
        shown = [(video.stretches, video.title, each.name) for video, each in zip(self._videos, footage, strict=True)]
        settings = self.about, self.about.narrator.model.stamp(), plan, processes
        checkpoint = checkpoint_in(work, _REVISION, settings, shown, self._corpus.folder / SENTENCES)
        steps = math.ceil(count / (plan.batch * processes))
        optimise_together(trainee, trainee.groups(plan.rate), batch_at, steps, checkpoint, "Narrator")
        return trainee.stored()

    def _numbered_passages(self, footage: list[Path]) -> tuple[int, Callable[[int], Passage]]:
        """How many all the epochs have, and a way to get any one, so that a run can resume in the middle."""
        counts = [count_passages(seconds_in(folder), self._ledger(keeps_speech=False)) for folder in footage]
        if not any(counts):
            raise ScrubinError("no second of these videos was judged to show the operative field")
        groups = list(self._groups())
        starts = list(accumulate((sum(counts[index] for index in group) for _, group in groups), initial=0))
        mixed = lru_cache(1)(lambda group: self._shuffled(*groups[group], footage))

        def passage(number: int) -> Passage:
            group = bisect_right(starts, number) - 1
            return mixed(group)[number - starts[group]]

        return starts[-1], passage

    def _groups(self) -> Iterator[tuple[int, tuple[int, ...]]]:
        """Epoch by epoch, the videos' numbers in a new order, a few at a time."""
        for epoch in range(self._plan.context_epochs + self._plan.title_epochs):
            order = random.Random(f"{self._plan.seed} {epoch}").sample(range(len(self._videos)), len(self._videos))
            yield from ((epoch, tuple(order[start : start + _MIXED])) for start in range(0, len(order), _MIXED))

    def _shuffled(self, epoch: int, group: tuple[int, ...], footage: list[Path]) -> list[Passage]:
        rng, mixed = random.Random(f"{self._plan.seed} {epoch} {group}"), list[Passage]()
        for index in group:
            video = self._videos[index]
            narrated = Narrated(video, self._corpus.actions(video), read_footage(footage[index]))
            title = varied_title(rng.choice([video.title, None]) or self.about.procedure.title, self._tokenizer, rng)
            mixed += self._passages(narrated, title, self._ledger(epoch < self._plan.context_epochs), rng)
        rng.shuffle(mixed)
        return mixed


class CompactTraining(SpokenTraining):
    file = NARRATOR

    def __init__(self, about: Description, plan: Training, corpus: Corpus, videos: list[Video]) -> None:
        words = shared_words((short_forms(corpus, video) for video in videos), Terms(about.procedure))
        super().__init__(with_narrator(about, words=words), plan, corpus, videos)
        sentences = (text for video in videos for text in short_forms(corpus, video))
        tokens = tokens_used(self._tokenizer, about.procedure, sentences)
        self._layout = Layout(about.procedure, self._tokenizer, tokens, about.narrator.variant)

    def _trainee(self, example: Second) -> Trainee:
        return CompactTrainee(self._model, self._layout, np.shape(example.pictures[0].rows)[-1], self._plan.tuning)

    def _ledger(self, keeps_speech: bool) -> Ledger:
        return Ledger(self.about.narrator.vision_windows, self.about.narrator.text_tokens if keeps_speech else 0)

    def _passages(self, narrated: Narrated, title: str, ledger: Ledger, rng: random.Random) -> Iterator[Passage]:
        turns = compact_turns(narrated, self.about, self._layout, self._plan.doubt, rng)
        return passages(self._layout.context(title), turns, ledger)


class PretrainedTraining(SpokenTraining):
    file = ADAPTER

    def _trainee(self, example: Second) -> Trainee:
        return BackboneTrainee(load_model(self._model, training_dtype(self._plan.tuning)), self._plan.tuning)

    def _ledger(self, keeps_speech: bool) -> Ledger:
        return Ledger(VISION_WINDOWS, TEXT_TOKENS if keeps_speech else 0)

    def _passages(self, narrated: Narrated, title: str, ledger: Ledger, rng: random.Random) -> Iterator[Passage]:
        turns = Turns(dialect_of(self.about.narrator.model.kind(), has_adapter=True), self._tokenizer, title)
        return passages(turns.opening(), backbone_turns(narrated, self.about, turns, self._tokenizer), ledger)
