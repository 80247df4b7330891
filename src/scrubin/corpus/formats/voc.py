"""Pascal VOC boxes: `Annotations/NAME.xml` beside `JPEGImages/NAME.jpg`, named for case and frame number."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import parse

from scrubin.corpus.labels import Box, Label, Names, case_name
from scrubin.errors import reading
from scrubin.video.content import Area
from scrubin.video.folder import IMAGE_SUFFIXES, visible_files


def _text(element: Element, path: str) -> str:
    if not (text := element.findtext(path)):
        raise KeyError(path)
    return text


def _boxes(document: Element, names: Names) -> Iterator[Box]:
    size = [float(_text(document, f"size/{side}")) for side in ("width", "height")]
    for item in document.iterfind("object"):
        edges = [float(_text(item, f"bndbox/{edge}")) for edge in ("xmin", "ymin", "xmax", "ymax")]
        area = Area(*(edge / side for edge, side in zip(edges, size * 2, strict=True)))
        if not (area.width > 0 and area.height > 0):
            raise ValueError(f"the box {edges} has no area")
        yield Box(names("instrument", _text(item, "name")), area)


def read_voc(root: Path, names: Names, fps: float) -> Iterator[Label]:
    images = {path.stem: path for path in visible_files(root / "JPEGImages", IMAGE_SUFFIXES)}
    found = []
    for path in visible_files(root / "Annotations", {".xml"}):
        with reading(path, ParseError, ZeroDivisionError):
            if not (match := re.fullmatch(r"(.+)[-_]([0-9]+)", path.stem)):
                raise ValueError("the name must be CASE_FRAME, as in case7_000125.xml")
            if path.stem not in images:
                raise ValueError("no image of this name in JPEGImages")
            document = parse(path).getroot()
            assert document is not None
            case = case_name(match[1])
            found.append((case, int(match[2]) / fps, images[path.stem], tuple(_boxes(document, names))))
    looked_for = sorted({box.instrument for *_, boxes in found for box in boxes})
    for case, time, image, boxes in found:
        boxed = {box.instrument for box in boxes}
        yield Label(case, time, image, instruments={name: name in boxed for name in looked_for}, boxes=boxes)
