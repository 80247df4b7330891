"""Drafts a recipe from what several of a corpus's training videos have in common."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import Any, TypeVar
from unicodedata import normalize

from scrubin.corpus.store import Corpus, Video
from scrubin.glossary import Glossary, Term
from scrubin.procedure import ANY_ACTION, ANY_INSTRUMENT, WHOLE_OPERATION, Stage
from scrubin.storage import fingerprint

_MOST_PHASES, _MOST_STEPS = 200, 800  # Together, what a procedure may have.
_MOST_TERMS = {"instrument": 16, "action": 24, "structure": 40}
Item = TypeVar("Item")


def recipe_name(title: str, kind: str) -> str:
    plain = normalize("NFKD", title.casefold()).encode("ascii", "ignore").decode().replace("'", "")
    words = re.findall(r"[a-z0-9]+", plain)
    is_latin = any(word.isalpha() for word in words) or title.isascii()
    name = "_".join(words if words and is_latin else [*words, fingerprint(title)[:8]])
    return (name if name[0].isalpha() else f"{kind}_{name}")[:60]


def _shared(videos: Iterable[Iterable[Item]]) -> list[Item]:
    """The commonest first. What one video alone has cannot be told from that video's looks."""
    counts = Counter(item for items in videos for item in dict.fromkeys(items))
    return [item for item, count in counts.most_common() if count > 1]


def _phases(videos: list[Video]) -> dict[str, Any]:
    """In their usual order. Where no two videos share a chapter, all steps go under one phase."""
    titles = _shared([each.phase for each in video.stretches if each.phase] for video in videos)[:_MOST_PHASES]
    phases = [Stage(title) for title in titles] or [Stage()]
    steps: list[list[Stage]] = []
    onsets: dict[Stage, list[float]] = defaultdict(list)
    for video in videos:
        steps.append([])
        for each in video.stretches:
            if (phase := Stage(each.phase if titles else None)) in phases:
                onsets[phase].append(each.start / video.duration)
                if each.step:
                    steps[-1].append(step := Stage(phase.phase, each.step))
                    onsets[step].append(each.start / video.duration)
    tables: dict[str, Any] = {}
    for title, name in sorted(phases + _shared(steps)[:_MOST_STEPS], key=lambda stage: fmean(onsets[stage] or [0])):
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
    instruments, actions, targets = (
        {recipe_name(term.name, kind): _entry(term) for term in [each for each in terms if each.kind == kind][:most]}
        for kind, most in _MOST_TERMS.items()
    )
    types = _shared([video.procedure_type] for video in videos if video.procedure_type)
    procedure = {
        "title": types[0][:200] if types else "Operation",
        "phases": _phases(videos),
        "instruments": instruments | {ANY_INSTRUMENT: {}},
        "actions": actions | {ANY_ACTION: {"says": [["work on", "works on", "working on"]]}},
        "targets": targets,
    }
    return {"name": recipe_name(corpus.folder.resolve().name, "pack"), "licence": "not stated", "procedure": procedure}
