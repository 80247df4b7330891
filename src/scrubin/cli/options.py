"""What several commands share."""

from typing import Annotated

from typer import Option

NOTICE = "For teaching and research, not for clinical decisions."

Pack = Annotated[
    str | None, Option(metavar="NAME|DIR|HUB_ID", help="The procedure's pack. Default: the variable SCRUBIN_PACK.")
]
Model = Annotated[
    str | None, Option(metavar="DIR|HUB_ID", help="A pretrained narrator. Without --pack its words are not grounded.")
]
Device = Annotated[
    str | None,
    Option(metavar="NAME", help="cpu, cuda, cuda:N, mps or auto. Default: cpu; auto for a pretrained model."),
]
Reference = Annotated[bool, Option("--reference", help="Run in PyTorch float32, not the tuned path.")]
Ray = Annotated[
    str | None, Option(metavar="ADDRESS", help="Spread the videos over the Ray cluster at HOST:PORT, or auto.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
