"""`scrubin search`."""

import sys
from typing import Annotated, Literal

from typer import Argument, Option

from scrubin.cli.library_options import LibraryFolder, Procedure, Tag, Trainee, print_json, print_table
from scrubin.cli.options import Json


def search(
    query: Annotated[list[str], Argument(metavar="QUERY", help='Words that must all occur: "clipper cystic artery".')],
    library: LibraryFolder = None,
    json: Json = False,
    kind: Annotated[
        Literal["words", "phase", "step", "triplet", "advice", "comment"] | None, Option(help="Only this kind of hit.")
    ] = None,
    procedure: Procedure = None,
    trainee: Trainee = None,
    tag: Tag = None,
    case: Annotated[str | None, Option(metavar="NAME", help="Only this case.")] = None,
    limit: Annotated[int, Option(metavar="N", min=1, help="The most hits to print.")] = 1000,
) -> None:
    """Find moments in the library by their words, phases, steps, triplets, advice and comments."""
    from scrubin.library import searching
    from scrubin.output.wording import one_line
    from scrubin.times import format_time

    hits = searching.search(
        " ".join(query), library, kind=kind, procedure=procedure, trainee=trainee, tag=tag, case=case, limit=limit
    )
    if json:
        print_json(hits)
    elif hits:
        rows = [(hit.case, format_time(hit.start), hit.kind, one_line(hit.text) + " *" * hit.corrected) for hit in hits]
        print_table((), rows)
    if not hits:
        unmatched = ", ".join(f'"{word}"' for word in searching.unmatched_words(" ".join(query), library))
        cause = f"No case has {unmatched}." if unmatched else "Every word and filter must match within one moment."
        print("Nothing found.", cause, file=sys.stderr)
    if len(hits) == limit:
        print(f"These are the first {limit}; see --limit.", file=sys.stderr)
