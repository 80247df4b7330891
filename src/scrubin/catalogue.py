"""`scrubin packs`: lists packs, describes them, and fetches what they need to run with no network."""

import os
import re
from logging import getLogger
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from scrubin.errors import ScrubinError
from scrubin.hub import Pretrained, Unreachable, repositories_with
from scrubin.pack import COACH, MANIFEST, Pack, bundled_packs, download_pack, hub_source
from scrubin.prepare import TOKENIZER, is_prepared
from scrubin.vetting import CONFIG

Status = Literal["ready", "downloaded", "not fetched"]
"""Of a pack's base models. Only `not fetched` needs a network; `downloaded` ones are prepared at the first run."""


class PackInfo(BaseModel):
    pack: str
    """What to give as `--pack`."""
    name: str
    version: str
    procedure: str
    licence: str
    simulated: bool
    has_coach: bool
    status: Status
    folder: Path
    models: dict[str, str]
    phases: dict[str, list[str]]
    """Each with its steps."""
    instruments: list[str]
    actions: list[str]
    targets: list[str]
    limits: list[str]
    credits: list[str]


def known_packs() -> list[str]:
    """The bundled ones, those fetched from huggingface.co, and the default that the user has set."""
    names = [*bundled_packs(), *repositories_with(MANIFEST), os.environ.get("SCRUBIN_PACK", "")]
    return list(dict.fromkeys(filter(None, names)))


def needs_download(pack: str | Path) -> bool:
    source = hub_source(pack)
    return source is not None and not source.cached(MANIFEST)


def list_packs() -> list[PackInfo]:
    """Those on this machine. One that cannot be opened is left out, with a warning."""
    found = []
    for name in known_packs():
        try:
            if not needs_download(name):
                found.append(describe_pack(name))
        except ScrubinError as error:
            getLogger("scrubin").warning("Left out %s", error)
    return found


def describe_pack(pack: str | Path) -> PackInfo:
    """A pack on huggingface.co is downloaded, but not its base models."""
    opened = Pack.open(pack)
    about, procedure = opened.about, opened.about.procedure
    return PackInfo(
        pack=str(pack),
        procedure=procedure.title,
        has_coach=(opened.folder / COACH).exists(),
        status=_status(opened),
        folder=opened.folder.absolute(),
        models={"encoder": str(about.encoder.model), "narrator": str(about.narrator.model)},
        phases={name: list(phase.steps) for name, phase in procedure.phases.items()},
        instruments=list(procedure.instruments),
        actions=list(procedure.actions),
        targets=list(procedure.targets),
        **about.model_dump(include={"name", "version", "licence", "simulated", "limits", "credits"}),
    )


def _status(pack: Pack) -> Status:
    """What is prepared runs without its base models. A pretrained narrator is always read from the hub's cache."""
    encoder, narrator = pack.about.encoder.model, pack.about.narrator.model
    can_narrate = _is_known(narrator) if pack.has_narrator else narrator.is_cached(TOKENIZER)
    if can_narrate and _is_known(encoder) and is_prepared(pack):
        return "ready"
    return "downloaded" if encoder.is_cached() and narrator.is_cached(TOKENIZER) else "not fetched"


def _is_known(model: Pretrained) -> bool:
    """Whether its commit can be told with no network."""
    return bool(model.is_local or re.fullmatch("[0-9a-f]{40}", model.revision or "") or model.cached(CONFIG))


def fetch_pack(pack: str | Path) -> PackInfo:
    """Downloads and prepares all that the pack needs to narrate and coach, so that later runs use no network.

    A pack from huggingface.co is brought up to date. Nothing else ever does that.
    """
    from scrubin.coaching.coach import open_coach
    from scrubin.engine import Engine

    _update(pack)
    opened = Pack.open(pack)
    opened.about.encoder.model.folder()
    opened.about.narrator.model.folder(TOKENIZER)
    # Loading proves that nothing is missing. Larger narrators have nothing to prepare, and may not fit this machine.
    Engine(opened, device="cpu", narrate=opened.has_narrator or opened.about.narrator.model.kind() == "smolvlm")
    if (opened.folder / COACH).exists():
        open_coach(opened, device="cpu")
    return describe_pack(pack)


def _update(pack: str | Path) -> None:
    if source := hub_source(pack):
        try:
            download_pack(source)
        except Unreachable:
            if needs_download(pack):
                raise
            getLogger("scrubin").warning("huggingface.co cannot be reached, so %s stays as it was fetched.", pack)
