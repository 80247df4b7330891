"""The parts of coach.toml that teaching writes: definitions, lexicon and examples. The rest of it is kept."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from scrubin.arrays import Floats
from scrubin.coaching.config import Definitions, Example, Lexicon, Slot, Term
from scrubin.corpus.labels import public_name
from scrubin.events import Advice
from scrubin.glossary import Glossary
from scrubin.language.embedding import Embedder
from scrubin.mining.context import Context, gloss, task_of
from scrubin.mining.remarks import Remark
from scrubin.procedure import Procedure
from scrubin.teaching.lessons import Lesson

_EXAMPLES_EACH = 3


def given_tasks(lessons: Sequence[Lesson], procedure: Procedure) -> dict[str, str]:
    """For each stage of the pack, the task that most of the lines spoken in it give, if that is not a stage itself.

    Neither a silent clip nor a live case comes with a task, so this is how they get the trainers' own.
    """
    stages = [task_of(*stage) or "" for stage in procedure.stages]
    given: dict[str, Counter[str | None]] = defaultdict(Counter)
    for lesson in lessons:
        chances = lesson.footage.clips.task
        for remark in lesson.seen:
            given[stages[chances[lesson.rows_at(remark)[0]].argmax()]][remark.task] += 1
    return {
        stage: task
        for stage, counts in given.items()
        for task, count in counts.items()
        if task and task not in stages and 2 * count > counts.total()
    }


def definitions_of(old: Definitions, procedure: Procedure, given: Context, tasks: Mapping[str, str]) -> Definitions:
    """The user's file wins, then what coach.toml holds, then the glossary. A stage begins with its task in `tasks`."""
    drafted = Context.of(procedure)
    known = drafted.tasks | old.tasks | given.tasks
    for stage, task in tasks.items():
        if (definition := known.get(task) or gloss(task, Glossary.general())) not in known[stage]:
            known[stage] = f"{definition} {known[stage]}"
    named = given.procedures.get(procedure.title)
    only = next(iter(given.procedures.values())) if len(given.procedures) == 1 else None
    return Definitions(procedure=named or only or old.procedure or drafted.procedures[procedure.title], tasks=known)


def meanings_of(definitions: Definitions, procedure: Procedure) -> Floats:
    """For each stage, the procedure's embedded definition beside the task's. The heads store them, not the embedder."""
    tasks = [definitions.tasks[task_of(*stage) or ""] for stage in procedure.stages]
    whole, *parts = Embedder()([definitions.procedure or "", *tasks])
    return np.stack([np.concatenate([whole, part]) for part in parts])


def lexicon_of(remarks: Sequence[Remark]) -> Lexicon:
    """Each tag, with the words that the trainers used for it."""

    def terms(slot: Slot) -> dict[str, Term]:
        said: dict[str, set[str | None]] = defaultdict(set)
        for triplet in (each for remark in remarks for each in remark.triplets):
            if tag := getattr(triplet, slot):
                said[tag].add(getattr(triplet.mentions, slot))
        return {
            tag: Term(mentions=sorted(filter(None, mentions - {tag.replace("_", " ")})))
            for tag, mentions in sorted(said.items())
        }

    return Lexicon.by_slot(terms)


def examples_of(
    lessons: Sequence[Lesson], candidates: Sequence[Advice], is_shareable: Callable[[str], bool]
) -> list[Example]:
    """The commonest wordings of each piece of advice, which are the least likely to have been misheard."""
    lines: dict[object, list[Example]] = defaultdict(list)
    for lesson in lessons:
        for remark in lesson.seen:
            if len(remark.triplets) == 1 and is_shareable(remark.text):
                advice = remark.triplets[0].advice
                lines[advice.gist].append(Example(text=remark.text, triplet=advice, case=public_name(lesson.case)))
    found = []
    for alike in (lines[advice.gist] for advice in candidates):
        counts = Counter(each.text for each in alike).most_common(_EXAMPLES_EACH)
        # A wording that was heard once is kept only if none was heard more often.
        common = [text for text, count in counts if count >= min(counts[0][1], 2)]
        found += [next(each for each in alike if each.text == text) for text in common]
    return found
