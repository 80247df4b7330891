"""`scrubin mine`, `scrubin induce` and `scrubin define`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scrubin.cli.text_options import AutoDevice, Endpoint, SpeechModel, TextModelName

Mined = Annotated[Path, Argument(metavar="MINED.jsonl", help="A file that `scrubin mine` wrote.")]
OptionalModel = Annotated[
    str | None,
    Option(
        "--text-model",
        metavar="DIR|HUB_ID|NAME",
        help="A text model to run here, or its name at --endpoint. Default: none.",
    ),
]


def mine(
    inputs: Annotated[
        list[Path],
        Argument(metavar="INPUT...", help="Recordings, transcripts, spreadsheets, text files or folders."),
    ],
    out: Annotated[Path, Option(metavar="FILE.jsonl", help="Gets a line for each utterance.")],
    ontology: Annotated[
        str | None,
        Option(
            metavar="NAME|FILE", help="An ontology, pack or recipe to take tags from. Default: the trainer's words."
        ),
    ] = None,
    speaker: Annotated[str | None, Option(metavar="NAME", help="Mine only what this speaker says.")] = None,
    text_model: OptionalModel = None,
    endpoint: Endpoint = None,
    speech_model: SpeechModel = None,
    device: AutoDevice = None,
) -> None:
    """Turn a trainer's remarks into instrument-action-target triplets."""
    from scrubin.mining.mine import mine as mine_remarks

    remarks = mine_remarks(
        inputs,
        out,
        ontology=ontology,
        speaker=speaker,
        text_model=text_model,
        endpoint=endpoint,
        speech_model=speech_model,
        device=device,
    )
    triplets = [triplet for remark in remarks for triplet in remark.triplets]
    prohibitions = sum(triplet.polarity == "dont" for triplet in triplets)
    print(f"Wrote {out}. Utterances: {len(remarks)}. Triplets: {len(triplets)}. Prohibitions: {prohibitions}.")
    if untagged := Counter(mention for triplet in triplets for mention in triplet.untagged):
        commonest = ", ".join(f"{mention} ({count})" for mention, count in untagged.most_common(10))
        print(f"Left null, since the ontology lacks them: {commonest}.")


def induce(
    mined: Mined,
    out: Annotated[Path, Option(metavar="FILE.toml", help="Gets the ontology.")],
    prune: Annotated[bool, Option(help="Set rare tags aside.")] = True,
    replace: Annotated[bool, Option("--replace", help="Replace a file that is already at --out.")] = False,
    text_model: OptionalModel = None,
    endpoint: Endpoint = None,
    device: AutoDevice = None,
) -> None:
    """Group the mentions of mined remarks into an ontology that you can edit."""
    from rich import print as show
    from rich.table import Table

    from scrubin.mining.induction import induce as induce_ontology

    induction = induce_ontology(
        mined, out=out, prune=prune, replace=replace, text_model=text_model, endpoint=endpoint, device=device
    )
    table = Table("Slot", "Tags", "Pruned", "Coherence: baseline", "fine", "merged")
    for slot, scores in induction.coherence.items():
        counts = len(induction.ontology.tags(slot)), len(induction.ontology.pruned.get(slot, {}))
        table.add_row(slot, *map(str, counts), *("-" if score is None else f"{score:.2f}" for score in scores))
    show(table)
    print(f"Wrote {out}. Read it before you use it.")


def define(
    mined: Mined,
    out: Annotated[Path, Option(metavar="FILE.toml", help="Gets the definitions that it lacks.")],
    glossary: Annotated[Path | None, Option(metavar="FILE", help="Your own terms and abbreviations.")] = None,
    text_model: TextModelName = None,
    endpoint: Endpoint = None,
    device: AutoDevice = None,
) -> None:
    """Draft a definition of each procedure and task that mined remarks name."""
    from scrubin.mining.definitions import define as draft

    context = draft(mined, out, glossary=glossary, text_model=text_model, endpoint=endpoint, device=device)
    print(
        f"Wrote {out}. Procedures: {len(context.procedures)}. Tasks: {len(context.tasks)}. Read it before you use it."
    )
