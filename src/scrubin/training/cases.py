"""The cases that a recipe names, from its labels and its corpus. What would fail after hours is refused here."""

from collections.abc import Iterator
from dataclasses import replace
from logging import getLogger
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np

from scrubin.corpus.labels import Case, Label, Names, case_name, gather
from scrubin.corpus.store import Corpus, Video
from scrubin.errors import ScrubinError, reading
from scrubin.narration.terms import Terms
from scrubin.training.mentions import narrated_labels
from scrubin.training.recipe import FEWEST_CASES, Recipe, has_pretrained_narrator
from scrubin.video.decoding import Decoding
from scrubin.video.file import VideoFiles, open_file

_log = getLogger(__name__)

_OVERRUN = 5  # Seconds by which labels may outlast their video, as when a last end was rounded up.


class Cases(NamedTuple):
    training: list[Case]
    tested: list[Case]
    """The corpus's test side."""
    corpus: Corpus | None


def read_cases(recipe: Recipe, root: Path) -> Cases:
    """The recipe's paths start at `root`."""
    names, terms = Names(recipe.procedure), Terms(recipe.procedure)
    corpus = Corpus(root / recipe.corpus) if recipe.corpus else None
    videos = {case_name(video.name): video for video in corpus.videos} if corpus else {}
    given: dict[str, list[Label]] = {name: [] for name in videos}
    for labels in recipe.data:
        for label in labels.read(root, names):
            given.setdefault(label.case, []).append(label)

    excluded = set(map(case_name, recipe.training.exclude))
    if unknown := excluded - given.keys():
        _log.warning("`exclude` names cases that the data does not have: %s", ", ".join(sorted(unknown)))
    training: list[Case] = []
    tested: list[Case] = []
    for name in sorted(given.keys() - excluded):
        own, video = given.pop(name), videos.get(name)
        for case in gather(_with_narration(own, corpus, video, names, terms) if corpus and video else own):
            frames = _thinned(_in_their_videos(case.frames), recipe.training.frames_per_case)
            (tested if video and video.split == "test" else training).append(replace(case, frames=frames))
    _check(recipe, training)
    return Cases(training if corpus else _with_absences(training), [case for case in tested if case.frames], corpus)


def _with_narration(given: list[Label], corpus: Corpus, video: Video, names: Names, terms: Terms) -> Iterator[Label]:
    """Labels that were given come first, and so win."""
    if video.path and not video.path.is_file():
        raise ScrubinError(f"{video.path}: the corpus's video is gone; curate again from where it is now")
    yield from (replace(label, case=video.name) for label in given)
    yield from narrated_labels(video, corpus.actions(video), names, terms)


def _in_their_videos(frames: list[Label]) -> list[Label]:
    """Without those just past the end."""
    lasts = {label.video: label.time for label in frames if label.video and not label.image}
    lengths = {video: _length(video, last) for video, last in lasts.items()}
    return [label for label in frames if label.image or not label.video or label.time <= lengths[label.video]]


def _length(video: Path, last_label: float) -> float:
    length = VideoFiles([video]).duration or 0
    if last_label > length:  # A header may understate the length, or lack it.
        with open_file(video) as container, reading(video, av.FFmpegError):
            length = max(length, max(Decoding(container).packet_times(), default=0))
    if last_label > length + _OVERRUN:
        raise ScrubinError(
            f"{video}: it lasts {length:.0f} s, but is labelled until {last_label:.0f} s; "
            "check that the labels are this video's, and their times in seconds"
        )
    return length


def _thinned(frames: list[Label], most: int) -> list[Label]:
    """The first of each second, evenly spread when there are more than `most`."""
    firsts: dict[int, Label] = {}
    for label in frames:
        firsts.setdefault(int(label.time), label)
    kept = list(firsts.values())
    return [kept[index] for index in np.linspace(0, len(kept) - 1, min(most, len(kept))).round().astype(int)]


def _with_absences(cases: list[Case]) -> list[Case]:
    """An instrument that is never marked absent would be seen everywhere. So triplets that leave it out mark it."""
    marks = {mark for case in cases for label in case.frames for mark in label.instruments.items()}
    absent = {name: False for name, _ in sorted(marks) if (name, False) not in marks}

    def marked(label: Label) -> Label:
        return label if label.activities is None else replace(label, instruments={**absent, **label.instruments})

    return [replace(case, frames=list(map(marked, case.frames))) for case in cases] if absent else cases


def _check(recipe: Recipe, cases: list[Case]) -> None:
    if (count := sum(any(label.phase for label in case.frames) for case in cases)) < FEWEST_CASES:
        hint = ""
        if recipe.corpus:
            hint = ". Only videos on the train side count, and only chapters that the recipe lists"
        elif not any(case.frames for case in cases):
            hint = ". Give [[data]] a folder of `videos` that are named for their cases"
        raise ScrubinError(
            f"training and scoring need {FEWEST_CASES} cases with pictures that have a phase; found {count}{hint}"
        )
    labels = [label for case in cases for label in case.frames]
    stages = {(label.phase, label.step) for label in labels if label.phase}
    is_all_alike = len(stages) == 1 and not any(label.present for label in labels)
    if is_all_alike and not (recipe.corpus and has_pretrained_narrator(recipe)):  # That still learns the speech.
        [(phase, _)] = stages
        raise ScrubinError(f"there is nothing to learn: every picture is of {phase}, and none has an instrument")
    if unseen := [name for name in recipe.procedure.phases if name not in {phase for phase, _ in stages}]:
        _log.warning("No picture is labelled with these phases, so their look is not learned: %s", ", ".join(unseen))
