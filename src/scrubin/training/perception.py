"""Trains and calibrates a pack's heads, on every case and without each fold."""

from collections.abc import Callable, Collection
from functools import cache, cached_property
from pathlib import Path

from scrubin.corpus.labels import Case
from scrubin.corpus.splits import case_folds
from scrubin.description import Description
from scrubin.pack import CALIBRATION, HEADS
from scrubin.perception.network import Heads
from scrubin.perception.sight import Eye
from scrubin.perception.tuned import tuned_eye
from scrubin.prepare import prepared_network
from scrubin.storage import fingerprint
from scrubin.training.calibrate import HeldOut, calibrate
from scrubin.training.features import CachedFrame, cases_features, quantised_summaries
from scrubin.training.heads import sights, stored, train_heads
from scrubin.training.loop import checkpoint_in
from scrubin.training.recipe import Training
from scrubin.training.scoring import Files, trial_pack

_REVISION = 1  # Raise it when old checkpoints would no longer give what today's code trains.
_MOST_HELD_OUT = 24  # Plenty for a few weights, and it keeps memory from growing with the corpus.


class Perception:
    """Making one encodes the cases and trains all the heads, unless `work` has them already."""

    def __init__(
        self, about: Description, plan: Training, cases: list[Case], work: Path, ray: str | None = None
    ) -> None:
        self.about, self.plan, self.cases, self.work = about, plan, cases, work
        self.pictured = [case for case in cases if case.frames]
        self.folds = case_folds(self.pictured, plan.folds)
        self.features = cases_features(self.pictured, about, plan.views, plan.seed, work, ray)
        self._heads = {frozenset[str](): stored(self._train([], "Heads on every case"))}
        self._held_out: dict[str, HeldOut] = {}
        eye = cache(self._tuned_eye)
        for number, fold in enumerate(self.folds, 1):
            heads = self._train(fold, f"Heads without fold {number} of {len(self.folds)}")
            self._heads[frozenset(fold)] = stored(heads)
            self._hold_out(heads, fold[: max(1, _MOST_HELD_OUT // len(self.folds))], eye)

    def files(self, without: Collection[str] = ()) -> Files:
        """Heads and calibration, fitted on every case or `without` one of the folds."""
        held_out = [each for name, each in self._held_out.items() if name not in without]
        calibration = calibrate(self.about, held_out, [case for case in self.cases if case.name not in without])
        return {HEADS: self._heads[frozenset(without)], CALIBRATION: calibration.stored()}

    def cases_of(self, fold: Collection[str]) -> list[Case]:
        return [case for case in self.pictured if case.name in fold]

    def frames(self, without: Collection[str] = ()) -> list[CachedFrame]:
        kept = (each for each in self.features if each.case.name not in without)
        return [CachedFrame(each, number) for each in kept for number in range(len(each.case.frames))]

    def checkpoint(self, *settings: object) -> Path:
        """For what is trained on these cases with `settings`."""
        return checkpoint_in(self.work, _REVISION, self.plan.seed, self._data_key, *settings)

    @cached_property
    def _data_key(self) -> str:
        labels = (
            fingerprint([(label.phase, label.step, label.instruments, label.activities) for label in case.frames])
            for case in self.pictured
        )
        return fingerprint(*(each.folder.name for each in self.features), *labels)

    def _train(self, without: list[str], description: str) -> Heads:
        about, plan = self.about, self.plan
        outputs = about.tracked, list(about.procedure.actions), list(about.procedure.targets)
        checkpoint = self.checkpoint("heads", without, plan.head_steps, about.encoder, outputs)
        return train_heads(about, self.frames(without), plan.head_steps, plan.seed, checkpoint, description)

    def _hold_out(self, heads: Heads, unseen: list[str], eye: Callable[[], Eye]) -> None:
        for each in self.features:
            if each.case.name in unseen:
                quantised = quantised_summaries(each, self.about.encoder.size, eye)
                self._held_out[each.case.name] = HeldOut(each.case, sights(heads, each), each.summaries, quantised)

    def _tuned_eye(self) -> Eye:
        with trial_pack(self.about, {HEADS: self._heads[frozenset()]}, self.work, is_kept=True) as pack:
            return tuned_eye(prepared_network(pack))
