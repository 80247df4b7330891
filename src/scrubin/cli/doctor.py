"""`scrubin doctor`."""

import json
from typing import Annotated

from typer import Argument, Exit

from scrubin.cli.options import Json


def doctor(
    packs: Annotated[list[str] | None, Argument(metavar="[PACK]...", help="Default: all that are listed.")] = None,
    as_json: Json = False,
) -> None:
    """Check codecs, device, caches and models. Downloads nothing."""
    from scrubin.checkup.doctor import doctor as run_checks

    checks = run_checks(packs or ())
    if as_json:
        print(json.dumps([check.model_dump() for check in checks], indent=2))
    else:
        for check in checks:
            print(f"{check.status:<6}  {check.name}: {check.detail}")
            if check.remedy:
                print(f"{'':<6}  -> {check.remedy}")
    if any(check.status == "failed" for check in checks):
        raise Exit(1)
