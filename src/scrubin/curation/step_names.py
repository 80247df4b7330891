"""Gives a step the name that an earlier video gave to the same step."""

from collections import defaultdict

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
        """By phase: from the name that a step came with to the one that it keeps."""

    def shared(self, curated: Curated) -> Curated:
        """Neighbouring stretches that now have one name are joined. A second call gives the same again."""
        stretches: list[Stretch] = []
        for each in curated.video.stretches:
            step = self._name(each.phase, each.step)
            if step and stretches and (stretches[-1].phase, stretches[-1].step) == (each.phase, step):
                stretches[-1] = stretches[-1].model_copy(update={"end": each.end})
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
