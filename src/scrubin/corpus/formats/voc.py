"""Pascal VOC boxes: `Annotations/NAME.xml` beside `JPEGImages/NAME.jpg`, named for case and frame number."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from scrubin.corpus.labels import Box, Label, Names, area_of, case_name
from scrubin.errors import reading
from scrubin.textfiles import read_xml
from scrubin.times import within_a_case
from scrubin.video.folder import IMAGE_SUFFIXES, visible_files


def _text(element: Element, path: str) -> str:
    if not (text := element.findtext(path)):
        raise KeyError(path)
    return text


def _boxes(document: Element, names: Names) -> Iterator[Box]:
    width, height = (float(_text(document, f"size/{side}")) for side in ("width", "height"))
    if not (width > 0 and height > 0):
        raise ValueError("the picture's `size` must be above 0")
    for item in document.iterfind("object"):
        left, top, right, bottom = (float(_text(item, f"bndbox/{edge}")) for edge in ("xmin", "ymin", "xmax", "ymax"))
        if not (area := area_of(left / width, top / height, right / width, bottom / height)):
            raise ValueError(f"the box {[left, top, right, bottom]} has no area in the picture")
        yield Box(names("instrument", _text(item, "name")), area)


def read_voc(root: Path, names: Names, fps: float) -> Iterator[Label]:
    images = {path.stem: path for path in visible_files(root / "JPEGImages", IMAGE_SUFFIXES)}
    found = []
    for path in visible_files(root / "Annotations", {".xml"}):
        with reading(path):
            if not (match := re.fullmatch(r"(.+)[-_]([0-9]+)", path.stem)):
                raise ValueError("the name must be CASE_FRAME, as in case7_000125.xml")
            if path.stem not in images:
                raise ValueError("no image of this name in JPEGImages")
            case, time = case_name(match[1]), within_a_case(int(match[2]) / fps)
            found.append((case, time, images[path.stem], tuple(_boxes(read_xml(path), names))))
    looked_for = sorted({box.instrument for *_, boxes in found for box in boxes})
    for case, time, image, boxes in found:
        boxed = {box.instrument for box in boxes}
        yield Label(case, time, image, instruments={name: name in boxed for name in looked_for}, boxes=boxes)
