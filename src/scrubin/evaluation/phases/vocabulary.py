"""Decides which spellings, on either side, are one class."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from scrubin.corpus.labels import Names
from scrubin.corpus.marks import Level
from scrubin.corpus.timelines import Timeline
from scrubin.errors import ScrubinError
from scrubin.evaluation.cases import listed
from scrubin.evaluation.phases.alignment import NOTHING
from scrubin.pack import Pack, bundled_packs
from scrubin.tables import squeezed

_MOST_CLASSES = 1000


@dataclass(frozen=True)
class Vocabulary:
    in_truth: list[str]
    only_predicted: list[str]
    classes: dict[str, int]
    """The place in `names` of each spelling."""
    unmatched: Collection[str] = ()
    """The truth's names that neither the predictions nor the procedure know."""

    @property
    def names(self) -> list[str]:
        return self.in_truth + self.only_predicted


def spellings(timelines: Iterable[Timeline], level: Level) -> dict[str, Path]:
    """Each, with a file that uses it, in the order in which they come."""
    return {span.name: each.marks.source for each in timelines for span in each.spans[level] if span.name}


def _in_procedure(spelling: str, level: Level, names: Names | None) -> str | None:
    if not names:
        return None
    return names.find(level, spelling) or (names.numbered_phase(spelling) if level == "phase" else None)


def explaining_pack(truth: Collection[Timeline], predicted: Collection[Timeline]) -> tuple[str, Names] | None:
    """When the prediction has names that the truth lacks: the one bundled pack that knows all the truth's phases.

    Numbers alone say nothing of a procedure, so one of the sides must use that pack's names.
    """
    true, said = (set(map(squeezed, spellings(side, "phase"))) for side in (truth, predicted))
    true_steps, said_steps = (set(map(squeezed, spellings(side, "step"))) for side in (truth, predicted))
    if said <= true and (said_steps <= true_steps or not true_steps):
        return None
    bundled = {pack: Names(Pack.open(pack).about.procedure) for pack in bundled_packs()}
    fitting = [
        (pack, names)
        for pack, names in bundled.items()
        if all(_in_procedure(each, "phase", names) for each in true)
        and any(names.find("phase", each) for each in true | said)
    ]
    return fitting[0] if len(fitting) == 1 else None


def _in_order(true: Collection[str], level: Level, names: Names | None) -> list[str]:
    """By number, or else as the procedure has them, followed by those that it lacks."""
    if all(map(str.isdecimal, true)):
        return sorted(true, key=int)
    usual = [*names.procedure.phases, *names.procedure.steps] if names else []
    places = {each: usual.index(name) for each in true if (name := _in_procedure(each, level, names))}
    return sorted(true, key=lambda each: places.get(each, len(usual)))


def vocabulary(
    truth: Collection[Timeline],
    predicted: Collection[Timeline],
    level: Level,
    names: Names | None,
    background: Collection[str],
) -> Vocabulary:
    """A predicted name must be the truth's or the procedure's, or be declared by a file along with all the truth's."""

    def name_of(spelling: str) -> str:
        return _in_procedure(spelling, level, names) or spelling

    def key(spelling: str) -> str:
        return squeezed(name_of(spelling)) or spelling

    blank = set(map(key, background))
    true, said = spellings(truth, level), spellings(predicted, level)
    if len(true) > _MOST_CLASSES:
        raise ScrubinError(f"the truth has {len(true):,} {level}s, and the limit is {_MOST_CLASSES:,}: {listed(true)}")
    in_truth = {key(each): name_of(each) for each in _in_order(true, level, names) if key(each) not in blank}
    declared = (set(map(key, each.marks.declared)) for each in (*truth, *predicted))
    known = blank.union(in_truth, *(each for each in declared if each >= in_truth.keys()))
    only_predicted: dict[str, str] = {}
    for spelling, source in said.items():
        if key(spelling) not in known and not _in_procedure(spelling, level, names):
            raise ScrubinError(
                f"{source}: the {level} {spelling!r} is unknown; the truth has {listed(true)}. "
                "Give --pack to match numbers and other spellings, or --ignore to leave a label out"
            )
        if key(spelling) not in blank and key(spelling) not in in_truth:
            only_predicted.setdefault(key(spelling), name_of(spelling))
    if names and only_predicted:
        # One class under two names, or phases numbered from 1, would be scored as wrong throughout.
        unpredicted = in_truth.keys() - map(key, said)
        for spelling, source in true.items():
            if key(spelling) in unpredicted and not _in_procedure(spelling, level, names):
                raise ScrubinError(
                    f"{source}: the {level} {spelling!r} is unknown to the pack, which numbers phases from 0, while "
                    f"the truth never has {listed(only_predicted.values())}. "
                    "Correct it, or name it with --background or --ignore"
                )
    places = {each: place for place, each in enumerate(in_truth | only_predicted)}
    classes = {each: places.get(key(each), NOTHING) for each in true | said}
    sayable = set(map(key, {*said, *(name for each in predicted for name in each.marks.declared)}))
    unmatched = [name for each, name in in_truth.items() if not (each in sayable or _in_procedure(name, level, names))]
    return Vocabulary(list(in_truth.values()), list(only_predicted.values()), classes, unmatched)
