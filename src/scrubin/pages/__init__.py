"""Self-contained HTML pages that share one look."""

import base64
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from scrubin.storage import appearing_whole
from scrubin.times import format_time


def data_uri(content: bytes, media_type: str = "image/jpeg") -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


_ENVIRONMENT = Environment(
    loader=PackageLoader("scrubin.pages", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters |= {"clock": format_time, "data_uri": data_uri}


def _template(path: Path) -> Template:
    """It extends `page.html`, and fills its blocks `title` and `content`."""
    return _ENVIRONMENT.from_string(path.read_text(encoding="utf-8"))


def render(template_path: Path, /, **values: object) -> str:
    return _template(template_path).render(values)


def write_page(path: Path, template_path: Path, /, **values: object) -> None:
    """Piece by piece, for a page that is too long to hold."""
    with appearing_whole(path) as draft:
        _template(template_path).stream(values).dump(str(draft), "utf-8", "replace")
