"""Induces an ontology from mined lines: fine clusters, merged clusters, and pruning at the elbow."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from kneed import KneeLocator

from scrubin.errors import ScrubinError
from scrubin.language.embedding import Embedder
from scrubin.language.model import TextModel, named_model
from scrubin.mining.clustering import Clusters, Embeddings, baseline_clusters, fine_clusters, flattened, merged_clusters
from scrubin.mining.context import Embed
from scrubin.mining.english import SLOTS, Slot, english
from scrubin.mining.ontology import LONGEST_MENTION, Ontology, Tag
from scrubin.mining.outputs import check_output
from scrubin.mining.reader import Reader
from scrubin.mining.remarks import Remark, read_remarks
from scrubin.mining.words import phrase_of

_TOP, _FEWEST_TO_PRUNE, _MOST_MENTIONS = 10, 6, 5000


class Coherence(NamedTuple):
    """Null where no cluster has two mentions."""

    baseline: float | None
    fine: float | None
    merged: float | None


@dataclass(frozen=True)
class Induction:
    ontology: Ontology
    coherence: dict[Slot, Coherence]


def induce(
    mined: str | Path | Sequence[Remark | str],
    embed: Embed | None = None,
    *,
    out: str | Path | None = None,
    prune: bool = True,
    replace: bool = False,
    text_model: str | TextModel | None = None,
    endpoint: str | None = None,
    device: str | None = None,
) -> Induction:
    """From a file that `mine` wrote, or from some remarks or texts alone, such as a fold's training side.

    A text model does the clustering if one is named, and otherwise synonyms and embeddings do.
    """
    if out is not None:
        check_output(Path(out), ".toml", [Path(mined)] if isinstance(mined, str | Path) else [])
        if Path(out).exists() and not replace:
            raise ScrubinError(f"{out} exists, and may hold edits; give another name, or --replace")
    reader = Reader()
    given = read_remarks(mined) if isinstance(mined, str | Path) else mined
    remarks = [Remark(text=each, triplets=reader(each)) if isinstance(each, str) else each for each in given]
    induction = _induced(remarks, embed or Embedder(), named_model(text_model, endpoint, device), prune)
    if out is not None:
        if not any(map(induction.ontology.tags, SLOTS)):
            raise ScrubinError("no line mentions an instrument, an action or a target, so there is nothing to group")
        induction.ontology.write(Path(out))
    return induction


def _induced(mined: Sequence[Remark], embed: Embed, model: TextModel | None, prune: bool) -> Induction:
    kept, pruned, scores = {}, {}, {}
    for slot in SLOTS:
        lines = _lines_of_mentions(mined, slot)
        if len(lines) > _MOST_MENTIONS:
            raise ScrubinError(f"{len(lines)} different {slot} are mentioned, and the limit is {_MOST_MENTIONS}")
        mentions = list(lines)
        vectors = dict(zip(mentions, embed(mentions), strict=True))
        fine = fine_clusters(slot, mentions, vectors, model)
        merged = merged_clusters(slot, fine, vectors, model)
        tags = _tags(merged, fine, lines)
        least = elbow([_count(tag) for tag in tags.values()]) if prune else 0
        kept[slot] = {name: tag for name, tag in tags.items() if _count(tag) >= least}
        if rare := {name: tag for name, tag in tags.items() if name not in kept[slot]}:
            pruned[slot] = rare
        stages = baseline_clusters(mentions, vectors), fine, flattened(merged, fine)
        scores[slot] = Coherence(*(coherence(clusters, vectors) for clusters in stages))
    return Induction(Ontology.model_validate({**kept, "pruned": pruned}), scores)


def elbow(counts: Sequence[int]) -> int:
    """The least count that a tag needs: where the counts, in falling order, flatten into their tail."""
    falling = sorted(counts, reverse=True)
    if len(falling) < _FEWEST_TO_PRUNE or falling[0] < 3 * falling[-1]:
        return 0
    knee = KneeLocator(range(len(falling)), falling, curve="convex", direction="decreasing", online=True).knee
    return 0 if knee is None else max(falling[int(knee)], falling[-1] + 1)


def coherence(clusters: Clusters, vectors: Embeddings) -> float | None:
    """The mean, over clusters of two or more, of the mean cosine between a cluster's first ten mentions."""
    rank = {mention: at for at, mention in enumerate(vectors)}
    means = []
    for members in clusters.values():
        if len(members) > 1:
            rows = np.array([vectors[mention] for mention in sorted(members, key=rank.__getitem__)[:_TOP]])
            means.append((rows @ rows.T)[np.triu_indices(len(rows), 1)].mean())
    return float(np.mean(means)) if means else None


def _lines_of_mentions(remarks: Sequence[Remark], slot: Slot) -> dict[str, list[int]]:
    """Most frequent first."""
    lines: dict[str, set[int]] = {}
    for number, remark in enumerate(remarks, 1):
        for triplet in remark.triplets:
            phrase = phrase_of(getattr(triplet.mentions, slot.removesuffix("s")) or "")
            if 0 < len(phrase) <= LONGEST_MENTION and "hollow" not in english().kinds.get(phrase, ()):
                lines.setdefault(" ".join(phrase), set()).add(number)
    return {mention: sorted(lines[mention]) for mention in sorted(lines, key=lambda each: (-len(lines[each]), each))}


def _tags(merged: Clusters, fine: Clusters, lines: dict[str, list[int]]) -> dict[str, Tag]:
    tags: dict[str, Tag] = {}
    for title, mentions in flattened(merged, fine).items():
        stem = re.sub(r"^(?![a-z])", "tag_", re.sub(r"[^a-z0-9]+", "_", title.lower()).strip("_"))[:50]
        name = stem if stem not in tags else f"{stem}_{len(tags)}"
        clusters = {member: fine[member] for member in merged[title]} if len(merged[title]) > 1 else {}
        tags[name] = Tag(mentions=mentions, clusters=clusters, lines={mention: lines[mention] for mention in mentions})
    return dict(sorted(tags.items(), key=lambda item: -_count(item[1])))


def _count(tag: Tag) -> int:
    return len({line for lines in tag.lines.values() for line in lines})
