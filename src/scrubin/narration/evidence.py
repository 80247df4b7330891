"""What an observation allows the narrator to say."""

from typing import NamedTuple

from scrubin.description import Thresholds
from scrubin.events import Observation

PLACES = {"left": "on the left", "right": "on the right", "top": "at the top", "bottom": "at the bottom"}


class Claim(NamedTuple):
    """Things that belong together: in the evidence, or in one clause of a sentence."""

    instrument: str | None = None
    action: str | None = None
    target: str | None = None
    place: str | None = None
    phase: str | None = None

    def supports(self, said: "Claim") -> bool:
        return all(wanted is None or wanted == known for wanted, known in zip(said, self, strict=True))


def _place(box: tuple[float, float, float, float] | None) -> str | None:
    if box is None:
        return None
    x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    # How far the centre lies outside the middle of the picture, where no place is named.
    beyond = {"left": 0.38 - x, "right": x - 0.62, "top": 0.28 - y, "bottom": y - 0.72}
    furthest = max(beyond, key=beyond.__getitem__)
    return furthest if beyond[furthest] > 0 else None


def supported_claims(observation: Observation, thresholds: Thresholds) -> list[Claim]:
    """One claim for each instrument that is seen, with as much detail as is likely enough."""
    seen = [name for name, chance in observation.instruments.items() if chance >= thresholds.instrument]
    unseen = observation.instruments.keys() - set(seen)
    claims = []
    for instrument in seen:
        claim = Claim(instrument, place=_place(observation.boxes.get(instrument)))
        own = [each for each in observation.triplets if each.instrument == instrument]
        if own:
            best = max(own, key=lambda each: each.confidence)
            if sum(each.confidence for each in own if each.action == best.action) >= thresholds.action:
                # A target may itself be an instrument, such as a bag, and then it has to be seen too.
                is_sure = best.confidence >= thresholds.target and best.target not in unseen
                claim = claim._replace(action=best.action, target=best.target if is_sure else None)
        claims.append(claim)
    return claims


def supported_phase(observation: Observation, thresholds: Thresholds) -> str | None:
    phases = observation.phases
    best = max(phases, key=phases.__getitem__, default=None)
    return best if best and phases[best] >= thresholds.phase else None
