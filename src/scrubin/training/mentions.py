"""Labels from narration: chapters and steps give the stage, and what a speaker names is taken to be in view."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from operator import itemgetter

from scrubin.corpus.labels import Label, Names
from scrubin.corpus.store import Stretch, Utterance, Video
from scrubin.curation.meaning import is_negation
from scrubin.narration.terms import Terms, split_words
from scrubin.procedure import ANY_ACTION, ANY_INSTRUMENT, WHOLE_OPERATION, Activity, Procedure, Stage

_LINGERS = 20  # Seconds for which a mention holds, within its step.


def stage_of(stretch: Stretch | None, names: Names) -> Stage:
    """A chapter or step that the procedure does not list is no label."""
    if stretch is None:
        return Stage()
    phases = names.procedure.phases
    phase = WHOLE_OPERATION if list(phases) == [WHOLE_OPERATION] else names.find("phase", stretch.phase or "")
    step = names.find("step", stretch.step or "")
    return Stage(phase, step if phase and step in phases[phase].steps else None)


def mentioned(sentence: str, terms: Terms, procedure: Procedure) -> Iterator[Activity]:
    """Whole triplets, and instruments alone. A sentence with a negation shows nothing."""
    if any(map(is_negation, split_words(sentence))):
        return
    unnamed = ANY_INSTRUMENT if ANY_INSTRUMENT in procedure.instruments else None
    vague = ANY_ACTION if ANY_ACTION in procedure.actions else None
    for claim in terms.claims(sentence):
        action = claim.action or vague
        if action and claim.target and (instrument := claim.instrument or unnamed):
            yield Activity(instrument, action, claim.target)
        elif claim.instrument:
            yield Activity(claim.instrument)


def _between(heard: list[tuple[float, Activity]], start: float, end: float) -> list[Activity]:
    first, last = (bisect_left(heard, time, key=itemgetter(0)) for time in (start, end))
    return [activity for _, activity in heard[first:last]]


def narrated_labels(video: Video, sentences: list[Utterance], names: Names, terms: Terms) -> Iterator[Label]:
    """One for each second. An instrument is absent only from a narrated step in which nobody names it."""
    procedure = names.procedure
    in_order = sorted(sentences, key=lambda each: each.start)
    heard = [(each.start, activity) for each in in_order for activity in mentioned(each.text, terms, procedure)]
    for stretch in video.stretches:
        phase, step = stage_of(stretch, names)
        named = _between(heard, stretch.start, stretch.end)
        absent = procedure.instruments.keys() - {each.instrument for each in named} if named else set()
        for second in range(math.ceil(stretch.start), math.ceil(min(stretch.end, video.duration - 1))):
            recent = _between(heard, max(second + 1 - _LINGERS, stretch.start), min(second + 1, stretch.end))
            doing = {each.instrument: each for each in recent if each.action}
            yield Label(
                video.name,
                float(second),
                video=video.path,
                phase=phase,
                step=step,
                instruments=dict.fromkeys(sorted(absent), False) | {each.instrument: True for each in recent},
                activities=tuple(doing.values()) or None,
            )
