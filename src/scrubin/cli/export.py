"""`scrubin export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from scrubin.cli.library_options import CaseName, LibraryFolder


def export(
    case: CaseName,
    library: LibraryFolder = None,
    events: Annotated[Path | None, Option(metavar="FILE.jsonl", help="Every event, as the model gave it.")] = None,
    subtitles: Annotated[Path | None, Option(metavar="FILE.vtt|.srt", help="The words and advice.")] = None,
    video: Annotated[Path | None, Option(metavar="FILE.mp4", help="A copy with captions and a phase bar.")] = None,
    clip: Annotated[Path | None, Option(metavar="FILE.mp4", help="A copy without them.")] = None,
    chapters: Annotated[Path | None, Option(metavar="FILE.vtt|.txt", help="Phases and steps as chapters.")] = None,
    csv: Annotated[Path | None, Option(metavar="FILE.csv", help="Every lane, sentence, advice and comment.")] = None,
    debrief: Annotated[Path | None, Option(metavar="FILE.html", help="The debrief, as one printable page.")] = None,
    start: Annotated[str | None, Option(metavar="TIME", help="Where to begin, as 75 or 1:15.")] = None,
    end: Annotated[str | None, Option(metavar="TIME", help="Where to stop.")] = None,
    identified: Annotated[
        bool, Option("--identified", help="Keep the case's name, the border, and views outside the body.")
    ] = False,
    preview: Annotated[bool, Option("--preview", help="List what would be blanked, and write nothing.")] = False,
) -> None:
    """Write a case's events, captions, video or debrief. Pictures are de-identified by default."""
    options = dict(locals())  # The Python call takes the same names.

    from scrubin.errors import reading
    from scrubin.library import exporting
    from scrubin.library.cases import find_case
    from scrubin.library.notes import clipped
    from scrubin.library.privacy import blanked
    from scrubin.library.review import open_case
    from scrubin.library.store import Library
    from scrubin.output.wording import timestamp
    from scrubin.times import format_time, parse_time

    del options["preview"]
    for name in ("start", "end"):
        with reading(f"--{name}"):
            options[name] = parse_time(options[name]) if options[name] else None
    if not preview:
        for path in exporting.export(**options):
            print(f"Wrote {path}")
        if (start or end) and (video or clip or subtitles or chapters or csv):
            first, last = clipped(find_case(Library(library), case), options["start"] or 0, options["end"])
            print(f"Exported {timestamp(first)} to {timestamp(last)}, which is {round(last - first, 3):g} s.")
    if preview or video or clip:
        runs = blanked(open_case(Library(library), case), identified)
        lines = [f"Blanked: {format_time(run.start)} to {format_time(run.end)} ({run.name})" for run in runs]
        print(*lines or ["Nothing is blanked."], sep="\n")
