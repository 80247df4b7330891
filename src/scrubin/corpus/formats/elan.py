"""ELAN: an `.eaf` file, whose tiers hold annotations between time slots."""

import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from scrubin.corpus.marks import Marks, Span, case_of_file, case_of_media

_UNTIMED = math.nan, math.nan
_DEEPEST_TIER = 100


def _spans(document: Element, origin: float) -> Iterator[Span]:
    slots = {
        slot.attrib["TIME_SLOT_ID"]: (float(slot.get("TIME_VALUE", "nan")) + origin) / 1000
        for slot in document.iterfind("TIME_ORDER/TIME_SLOT")
    }
    annotations = {each.attrib["ANNOTATION_ID"]: each for each in document.iterfind("TIER/ANNOTATION/*")}

    def times(annotation: Element) -> tuple[float, float]:
        for _ in range(_DEEPEST_TIER):
            if not (parent := annotation.get("ANNOTATION_REF")):
                return slots[annotation.attrib["TIME_SLOT_REF1"]], slots[annotation.attrib["TIME_SLOT_REF2"]]
            annotation = annotations[parent]
        raise ValueError(f"the annotation {parent} refers to itself, or through more than {_DEEPEST_TIER} tiers")

    for tier in document.iterfind("TIER"):
        own = tier.findall("ANNOTATION/*")
        # Annotations that divide their parent between them have an order, but no times.
        children = Counter(each.get("ANNOTATION_REF") for each in own if "ANNOTATION_REF" in each.attrib)
        for each in own:
            if name := each.findtext("ANNOTATION_VALUE", "").strip():
                start, end = _UNTIMED if children[each.get("ANNOTATION_REF")] > 1 else times(each)
                yield Span(start, end, name, tier.attrib["TIER_ID"])


def elan_marks(path: Path, document: Element) -> list[Marks]:
    header = document.find("HEADER")
    if header is not None and (unit := header.get("TIME_UNITS", "milliseconds")) != "milliseconds":
        raise ValueError(f"its times are in {unit}, not milliseconds")
    media = document.findall("HEADER/MEDIA_DESCRIPTOR")
    video = next((each.attrib for each in media if not each.get("MIME_TYPE", "").startswith("audio")), {})
    case = case_of_media(unquote(video["MEDIA_URL"])) if video.get("MEDIA_URL") else case_of_file(path)
    # The origin is where in the video the annotations' time 0 falls.
    return [Marks(case, path, list(_spans(document, float(video.get("TIME_ORIGIN", 0)))))]
