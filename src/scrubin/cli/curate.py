"""`scrubin curate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scrubin.cli.options import Ray
from scrubin.cli.text_options import AutoDevice, Endpoint, SpeechModel, TextModelName


def curate(
    inputs: Annotated[list[Path], Argument(help="Narrated videos, sound recordings, transcripts, or folders of them.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the corpus.")],
    chapters: Annotated[
        Path | None, Option(metavar="FILE", help="One recording's chapters. Default: those in it or beside it.")
    ] = None,
    procedure: Annotated[
        str | None,
        Option(metavar="RECIPE|PACK", help="Phases, steps and terms to use. Default: drafted from the speech."),
    ] = None,
    glossary: Annotated[Path | None, Option(metavar="FILE", help="More terms to correct against.")] = None,
    speech_model: SpeechModel = None,
    text_model: TextModelName = None,
    endpoint: Endpoint = None,
    device: AutoDevice = None,
    ray: Ray = None,
) -> None:
    """Turn narrated videos into a corpus to train on. Run it again to resume."""
    options = dict(locals())  # The Python call takes the same names.

    from scrubin.curation.curate import curate as run
    from scrubin.curation.writing import REPORT

    result = run(**options)
    print(
        f"Kept {result.kept} of {result.sentences} sentences from {result.videos} recording(s), "
        f"and corrected {result.corrected}."
        + (f" {len(result.failures)} file(s) could not be used." if result.failures else "")
    )
    print(f"The report is {out / REPORT}")
