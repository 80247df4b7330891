"""Out-of-fold chances of every head on every moment."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scrubin.arrays import Indices
from scrubin.coaching.learned.adviser import NOTHING
from scrubin.coaching.learned.clips import Clips
from scrubin.coaching.learned.networks import Kind
from scrubin.errors import ScrubinError
from scrubin.evaluation.triplets.metrics import NONE, Scored
from scrubin.evaluation.triplets.moments import Moment
from scrubin.evaluation.triplets.slots import SLOTS, slots_in
from scrubin.mining.context import Embed
from scrubin.mining.reader import Reader
from scrubin.teaching.models import fit

Heads = dict[str, Scored]


class Fold(NamedTuple):
    moments: Sequence[Moment]
    """All of them, as this fold labels them."""
    test: Indices

    @property
    def training(self) -> Indices:
        return np.setdiff1d(range(len(self.moments)), self.test)


def _names(moment: Moment) -> list[tuple[str, ...]]:
    return [tuple(name or NONE for name in each) for each in moment.triplets] or [(NOTHING,) * len(SLOTS)]


def labelled(moments: Sequence[Moment]) -> Heads:
    """The truth, with no chances yet. A slot that is never filled has no head."""
    heads, cases = {}, [each.case for each in moments]
    for at, slot in enumerate(SLOTS):
        scored = Scored.of([[names[at] for names in _names(moment)] for moment in moments], cases)
        if set(scored.classes) - {NONE, NOTHING}:
            if len(scored.classes) < 2:
                raise ScrubinError(f"the {slot} has a single class, {scored.classes[0]!r}: nothing to tell apart")
            heads[slot] = scored
    if not heads:
        raise ScrubinError("the labels hold a single class: no moment has an instrument, an action or a target")
    return heads


def as_induced(moments: Sequence[Moment], test: Indices, embed: Embed) -> list[Moment]:
    """Every moment, labelled anew with an ontology that is induced from the training side alone."""
    from scrubin.mining.induction import induce  # It loads slowly.

    training = [moments[row] for row in Fold(moments, test).training]
    if not (texts := [each.text for each in training if each.text]):
        raise ScrubinError("--induce needs the trainer's lines: give a file that `mine` wrote")
    reader = Reader(induce(texts, embed).ontology)
    return [
        replace(each, triplets=slots_in(reader(each.text)) or ((None,) * len(SLOTS),)) if each.text else each
        for each in moments
    ]


def cross_validated(folds: Sequence[Fold], clips: Clips, model: Kind, seed: int) -> Heads:
    """The heads, their scaling and their classes come from the training side alone."""
    scored_as = {row: fold.moments[row] for fold in folds for row in fold.test}
    heads = labelled([scored_as.get(row, each) for row, each in enumerate(folds[0].moments)])
    for fold in folds:
        # A moment with several triplets is trained on once for each.
        training = [(row, names) for row in fold.training for names in _names(fold.moments[row])]
        known, labels = {}, {}
        for slot in heads:
            own = [names[SLOTS.index(slot)] for _, names in training]
            known[slot], labels[slot] = np.unique(own, return_inverse=True)
        counts = {slot: len(names) for slot, names in known.items()}
        fitted = fit(model, clips[np.array([row for row, _ in training])], labels, counts, seed=seed)
        for slot, chances in fitted.chances(clips[fold.test]).items():
            # From the training side's classes to all. One that it lacks has no chance.
            heads[slot].chances[fold.test] = chances @ np.equal.outer(known[slot], heads[slot].classes)
    return heads
