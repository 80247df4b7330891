"""`scrubin train`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from scrubin.cli.options import Ray


def train(
    recipe: Annotated[
        Path, Argument(help="A corpus's folder, or a TOML file that describes a procedure and its data.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the new pack.")],
    data: Annotated[
        Path | None, Option(metavar="DIR", help="Where the recipe's paths start. Default: the recipe's folder.")
    ] = None,
    work: Annotated[
        Path | None, Option(metavar="DIR", help="For features and checkpoints. Default: the user's cache.")
    ] = None,
    replace: Annotated[bool, Option("--replace", help="Replace a pack that is already in --out.")] = False,
    preset: Annotated[str | None, Option(metavar="surgonair", help="The paper's settings, for LiveCC-7B.")] = None,
    model: Annotated[str | None, Option(metavar="DIR|HUB_ID", help="The narrator's base model.")] = None,
    tuning: Annotated[Literal["lora", "full"] | None, Option(help="How much of the language model learns.")] = None,
    variant: Annotated[
        Literal["transitions", "flat", "every_window"] | None, Option(help="Where the narrator marks the state.")
    ] = None,
    ray: Ray = None,
) -> None:
    """Train and score a pack from a corpus or from labelled cases. Run it again to resume."""
    options = dict(locals())  # The Python call takes the same names.

    from scrubin.publishing import CARD
    from scrubin.training.build import train as run

    folder = run(**options)
    from scrubin.training.team import team  # Only now, so that a bad recipe is refused before PyTorch loads.

    team().print(f"Wrote the pack. Its scores are in {folder / CARD}")
    team().end_training()
