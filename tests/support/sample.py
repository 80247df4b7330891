"""The bundled recipe's vocabulary, and observations written in it."""

from pathlib import Path

from scrubin.events import Observation, Triplet
from scrubin.training.recipe import Recipe

RECIPE = Recipe.read(Path(__file__).parents[2] / "recipes" / "cholecystectomy.toml")
PROCEDURE = RECIPE.procedure


def observation(second, *doing, phase="calot_triangle_dissection", sure=0.99):
    """Each of `doing` is `instrument`, or `instrument action target`."""
    parts = [each.split() for each in doing]
    return Observation(
        start=second,
        end=second + 1,
        view="inside",
        phases={phase: sure},
        instruments={part[0]: 0.99 for part in parts},
        triplets=[Triplet(instrument=p[0], action=p[1], target=p[2], confidence=0.9) for p in parts if len(p) == 3],
    )
