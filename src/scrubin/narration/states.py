"""Where a sequence has states, and how a model is made to spell only those of the pack."""

from collections.abc import Mapping

from scrubin.decoding.spans import Tokens
from scrubin.decoding.stream import Stream
from scrubin.description import Variant
from scrubin.narration.filters import continuations, keep_only
from scrubin.procedure import Stage


def state_text(stage: Stage) -> str:
    return f"Phase={stage.phase}, Step={stage.step or 'None'}"


def state_written(variant: Variant, before: Stage, now: Stage) -> Stage | None:
    """What a window's text opens with, if anything."""
    is_due = variant == "every_window" or (variant == "transitions" and now != before)
    return now if is_due and now.phase else None


def spell_state(stream: Stream, stages: Mapping[Tokens, Stage], must: bool = False) -> Stage | None:
    """The model's choice among the spellings in `stages`, or `None` if it does not open a state."""
    if not stages or (int(stream.logits().argmax()) not in continuations(stages, ()) and not must):
        return None
    spelt: Tokens = ()
    while allowed := continuations(stages, spelt):
        if len(allowed) == 1:  # There is nothing to ask the model.
            spelt += tuple(allowed)
        else:
            spelt += (int(keep_only(stream.logits(spelt), allowed).argmax()),)
    return stages[spelt]
