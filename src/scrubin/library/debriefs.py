"""A case's debrief, as corrected."""

import math
from collections import defaultdict

from scrubin.coaching.debrief import Debrief, InstrumentUse, Moments, PhaseTime, phase_times
from scrubin.events import Feedback
from scrubin.library.records import Review
from scrubin.library.store import Database


def unseen_debrief(duration: float) -> Debrief:
    """Of a case that no pack has watched."""
    return Debrief(
        case="",
        procedure="",
        pack="none",
        pack_hash="labelled without one",
        simulated=False,
        complete=True,
        video_seconds=duration,
        inside_seconds=0,
        advice_count=0,
        moments=[],
        phases=[],
        instruments=[],
    )


def standing_advice(review: Review) -> list[Feedback]:
    return [each.feedback for each in review.advice if each.verdict != "rejected"]


def _phases(review: Review, stored: Debrief) -> list[PhaseTime]:
    runs, seconds = review.lanes["phase"], defaultdict[str, float](float)
    for run in runs:
        seconds[run.name] = round(seconds[run.name] + run.end - run.start, 3)
    last = runs[-1].name if runs and runs[-1].end >= stored.video_seconds else None
    return phase_times(seconds, last, {phase.name: phase.usual_seconds for phase in stored.phases}, stored.complete)


def _instruments(review: Review, stored: Debrief) -> list[InstrumentUse]:
    """Time in view follows the corrections. Motion was measured, and stays."""
    uses = {use.name: use for use in stored.instruments}
    spans = (span for correction in review.corrections for span in correction.spans)
    for name in filter(None, {span.name for span in spans if span.lane == "instrument"}):
        lengths = [run.end - run.start for run in review.lanes["instrument"] if run.name == name]
        use = uses.get(name) or InstrumentUse(name=name, seconds=0, appearances=len(lengths))
        uses[name] = use.model_copy(update={"seconds": math.fsum(lengths)})
    return sorted((use for use in uses.values() if use.seconds), key=lambda use: round(use.seconds), reverse=True)


def corrected_debrief(database: Database, review: Review) -> Debrief:
    """With a moment for every kind of advice that was not rejected, the weightiest first, and no pictures."""
    case, advice, moments = review.case, standing_advice(review), Moments()
    for feedback in advice:
        moments.add(feedback)
    row = database.execute("SELECT debrief FROM outputs WHERE case_id = ?", [case.id]).fetchone()
    stored = Debrief.model_validate_json(row["debrief"]) if row else unseen_debrief(case.duration or 0)
    return stored.model_copy(
        update={
            "procedure": stored.procedure or case.procedure or "A procedure",
            "inside_seconds": sum(run.end - run.start for run in review.lanes["view"] if run.name == "inside"),
            "advice_count": len(advice),
            "moments": moments.ranked(),
            "phases": _phases(review, stored),
            "instruments": _instruments(review, stored),
        }
    )
