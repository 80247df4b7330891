"""Drafts a recipe from what several of a corpus's training videos have in common."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from statistics import fmean
from typing import Any, TypeVar
from unicodedata import normalize

from scrubin.corpus.store import Corpus, Video
from scrubin.glossary import Glossary, Term
from scrubin.procedure import ANY_ACTION, ANY_INSTRUMENT, WHOLE_OPERATION, Stage
from scrubin.storage import fingerprint

_MOST_PHASES, _MOST_STEPS = 200, 800  # Together, what a procedure may have.
_MOST_INSTRUMENTS, _MOST_ACTIONS, _MOST_TARGETS = 16, 24, 40
Item = TypeVar("Item")


def recipe_name(title: str, kind: str) -> str:
    """A title as a recipe's key. One in another script is told apart by a hash; `kind` goes before a leading digit."""
    plain = normalize("NFKD", title.casefold()).encode("ascii", "ignore").decode().replace("'", "")
    words = re.findall(r"[a-z0-9]+", plain)
    is_latin = any(word.isalpha() for word in words) or title.isascii()
    name = "_".join(words if words and is_latin else [*words, fingerprint(title)[:8]])
    return (name if name[0].isalpha() else f"{kind}_{name}")[:60]


def _shared(videos: Iterable[Iterable[Item]]) -> list[Item]:
    """The commonest first. What one video alone has cannot be told from that video's looks."""
    counts = Counter(item for items in videos for item in dict.fromkeys(items))
    return [item for item, count in counts.most_common() if count > 1]


def _stages(video: Video, titles: list[str]) -> Iterator[tuple[Stage, float]]:
    """The phase and the step of each stretch, with the share of the video that comes before it."""
    for each in video.stretches:
        if each.phase in titles or not titles:
            phase, onset = each.phase if titles else None, each.start / video.duration
            yield Stage(phase), onset
            if each.step:
                yield Stage(phase, each.step), onset


def _phases(videos: list[Video]) -> dict[str, Any]:
    """In their usual order. Where no two videos share a chapter, all steps go under one phase."""
    titles = _shared([each.phase for each in video.stretches if each.phase] for video in videos)[:_MOST_PHASES]
    phases = [Stage(title) for title in titles] or [Stage()]
    steps = _shared([stage for stage, _ in _stages(video, titles) if stage.step] for video in videos)[:_MOST_STEPS]
    onsets: dict[Stage, list[float]] = defaultdict(list)
    for video in videos:
        for stage, onset in _stages(video, titles):
            onsets[stage].append(onset)
    tables: dict[str, Any] = {}
    for title, name in sorted(phases + steps, key=lambda stage: fmean(onsets[stage] or [0])):
        table = tables.setdefault(recipe_name(title or WHOLE_OPERATION, "phase"), {"aliases": [], "steps": {}})
        if title and title not in table["aliases"]:
            table["aliases"].append(title)
        if name:
            table["steps"].setdefault(recipe_name(name, "step"), {"aliases": []})["aliases"].append(name)
    return tables


def _entry(term: Term) -> dict[str, Any]:
    spellings = [each for each in dict.fromkeys(term.spellings) if re.fullmatch(r"[\w' -]{1,80}", each)]
    return {"heard_as": spellings} | ({"says": [term.verb[:3]]} if term.verb else {})


def draft_recipe(corpus: Corpus, glossary: Glossary) -> dict[str, Any]:
    videos = [video for video in corpus.videos if video.split == "train"]
    terms = _shared(
        (mention.term for sentence in corpus.actions(video) for mention in glossary.find(sentence.text))
        for video in videos
    )

    def entries(kind: str, most: int) -> dict[str, Any]:
        commonest = [term for term in terms if term.kind == kind][:most]
        return {recipe_name(term.name, kind): _entry(term) for term in commonest}

    types = _shared([video.procedure_type] for video in videos if video.procedure_type)
    procedure = {
        "title": types[0][:200] if types else "Operation",
        "phases": _phases(videos),
        "instruments": entries("instrument", _MOST_INSTRUMENTS) | {ANY_INSTRUMENT: {}},
        "actions": entries("action", _MOST_ACTIONS) | {ANY_ACTION: {"says": [["work on", "works on", "working on"]]}},
        "targets": entries("structure", _MOST_TARGETS),
    }
    return {"name": recipe_name(corpus.folder.resolve().name, "pack"), "licence": "not stated", "procedure": procedure}
