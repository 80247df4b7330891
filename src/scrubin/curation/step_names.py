"""Gives a step the name that an earlier video gave to the same step."""

from collections import defaultdict
from pathlib import Path

from scrubin.corpus.store import Stretch
from scrubin.curation.curator import Curated
from scrubin.curation.titles import same_step
from scrubin.language.model import TextModel
from scrubin.procedure import Procedure


class StepNames:
    """Videos are curated apart, perhaps on other machines, and then pass through here in order."""

    def __init__(self, model: TextModel, procedure: Procedure | None) -> None:
        self._model, self._phases = model, procedure.phases if procedure else {}
        self._shared: dict[str | None, dict[str, str]] = defaultdict(dict)

    def shared(self, kept: Path) -> Path:
        """From the file of a curated recording to that of the same with the shared names."""
        curated = Curated.model_validate_json(kept.read_bytes())
        if (renamed := self._renamed(curated)) == curated:
            return kept
        (path := kept.with_suffix(".shared.json")).write_text(renamed.model_dump_json(), encoding="utf-8")
        return path

    def _renamed(self, curated: Curated) -> Curated:
        stretches: list[Stretch] = []
        for each in curated.video.stretches:
            step, last = self._name(each.phase, each.step), stretches[-1] if stretches else None
            if last and step and (last.phase, last.step) == (each.phase, step):
                stretches[-1] = last.model_copy(update={"end": each.end})
            else:
                stretches.append(each.model_copy(update={"step": step}))
        sentences = [each.model_copy(update={"step": self._name(each.phase, each.step)}) for each in curated.sentences]
        video = curated.video.model_copy(update={"stretches": stretches})
        return curated.model_copy(update={"video": video, "sentences": sentences})

    def _name(self, phase: str | None, step: str | None) -> str | None:
        if step is None or (phase in self._phases and self._phases[phase].steps):  # The user's own names stand.
            return step
        if step not in (names := self._shared[phase]):
            in_use = list(dict.fromkeys(names.values()))
            names[step] = same_step(step, in_use, self._model) or step
        return names[step]
