"""Whether a pack has seen the cases that it is scored on. A pack knows its cases only by their names."""

from collections.abc import Collection, Iterable
from functools import cache

from scrubin.errors import ScrubinError
from scrubin.evaluation.cases import listed
from scrubin.pack import Pack, bundled_packs
from scrubin.textfiles import read_toml


@cache
def bundled_pack(name: str | None) -> Pack | None:
    return Pack.open(name) if name and name in bundled_packs() else None


def pack_behind(name: str | None, pack_hash: str | None, given: Pack | None) -> Pack | None:
    """The pack that a run's summary names, if it is the given one or a bundled one."""
    return next((pack for pack in (given, bundled_pack(name)) if pack and pack.hash == pack_hash), None)


def trained_on(pack: Pack, cases: Iterable[str]) -> list[str]:
    """A pack of the first format names its cases only among its scores."""
    scores = pack.folder / "scores.toml"
    scored = read_toml(scores).get("frames", ()) if scores.exists() and not pack.about.trained_on else ()
    return [case for case in dict.fromkeys(cases) if pack.about.was_trained_on(case) or case in scored]


def refuse_seen(pack_name: str | None, seen: Collection[str]) -> None:
    if seen:
        raise ScrubinError(
            f"case {listed(seen)} is on both sides of the split: the pack {pack_name} was trained on it. "
            "Leave it out, or rename it if it is another case"
        )


def perception_leak(pack: Pack, cases: Iterable[str]) -> str:
    """For a report on heads that are fitted afresh on what the pack observes. Empty if there is none."""
    if not (seen := len(trained_on(pack, cases))):
        return ""
    return (
        f"The pack's perception was trained on {seen} of these cases, so what it observes is cleaner than on new ones."
    )
