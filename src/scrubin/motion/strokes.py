"""From many points to one movement of each instrument."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scrubin.arrays import Floats, Indices
from scrubin.motion.regions import UNNAMED, zones
from scrubin.motion.tracks import Sample

_NOISE = 0.002  # Widths in a step. Less is not counted, or a resting tool's path would grow for ever.
_FEWEST_POINTS, _SMALLEST_SHARE = 3, 0.15  # Of a group that moves as one.
_ALIKE = 0.35  # Steps are alike if they differ by less than this share of their length.
_STRAYING, _WOBBLE = 0.6, 0.003  # A point strays by this share of its instrument's step, and at least so many widths.
_GOING_ALONG = 0.3  # The share of an instrument's step that a point takes if it is carried along.
_MOST_AT_REST = 16  # Points.


class Stroke(NamedTuple):
    """One instrument, from one frame to the next."""

    time: float
    seconds: float
    move: Floats
    place: Floats
    edge: Floats


def stroke(sample: Sample, owner: int) -> Stroke | None:
    """A map also covers tissue, so an instrument is the largest group of its points that move as one."""
    return _leading(sample, np.flatnonzero(sample.owners == owner), _SMALLEST_SHARE)


def zone_stroke(sample: Sample, zone: int) -> Stroke | None:
    """The same for all the points in a part of the picture, whoever they belong to."""
    return _leading(sample, np.flatnonzero(zones(sample.places[:, 0]) == zone), 0)


def _instruments(sample: Sample) -> set[int]:
    return set(sample.owners[sample.owners >= 0].tolist())


def _leading(sample: Sample, rows: Indices, smallest_share: float) -> Stroke | None:
    if len(rows) < _FEWEST_POINTS:
        return None
    lengths = np.linalg.norm(sample.moves[rows], axis=1)
    apart = np.linalg.norm(sample.moves[rows, None] - sample.moves[rows], axis=2)
    together = (apart < _ALIKE * lengths[:, None]) & (lengths > _NOISE)
    is_enough = together.sum(1) >= max(_FEWEST_POINTS, smallest_share * len(rows))
    move = np.zeros(2)
    if is_enough.any():
        # Tissue that is dragged along moves too, but less far.
        rows = rows[together[(together.sum(1) * np.sqrt(lengths) * is_enough).argmax()]]
        move = sample.moves[rows].mean(0)
    return Stroke(sample.time, sample.seconds, move, sample.places[rows].mean(0), sample.edges[rows].mean(0))


def strays(sample: Sample) -> Indices:
    """Points not worth following: those that did not go with their instrument, and unnamed ones that stopped."""
    found = np.asarray((sample.owners == UNNAMED) & (np.linalg.norm(sample.moves, axis=1) < _NOISE))
    for owner in _instruments(sample):
        if moved := stroke(sample, owner):
            allowed = max(_STRAYING * np.linalg.norm(moved.move), _WOBBLE)
            found |= (sample.owners == owner) & (np.linalg.norm(sample.moves - moved.move, axis=1) > allowed)
            if not moved.move.any():  # They may all be on tissue, so make room for points that would show it.
                found[np.flatnonzero(sample.owners == owner)[_MOST_AT_REST:]] = True
    return found


def carried_off(sample: Sample, is_contested: Indices) -> Indices:
    """Where two maps meet, the points of one instrument that went with the other."""
    found = np.zeros(len(sample.ids), bool)
    for owner in _instruments(sample) if is_contested.any() else ():
        if moved := stroke(sample.only(~is_contested), owner):
            goes_along = (sample.moves * moved.move).sum(1) > _GOING_ALONG * np.square(moved.move).sum()
            found |= is_contested & goes_along & (sample.owners != owner) & (sample.owners != UNNAMED)
    return found


class Manner(NamedTuple):
    """How an instrument moved over some time. Speeds are in widths a second."""

    speed: float = 0.0
    along: float = 0.0
    across: float = 0.0
    """The parts of the speed that are along the shaft and across it."""
    turns: float = 0.0
    """Reversals a second."""
    drift_x: float = 0.0
    drift_y: float = 0.0
    """Its velocity from start to end."""
    sideways: float = 0.0
    upright: float = 0.0
    """The parts of the speed along the picture's axes. A round tip hides which way its shaft runs."""


def reversals(moves: Floats) -> int:
    """A pause between the way out and the way back does not hide one."""
    going = moves[moves.any(1)]
    return int(((going[1:] * going[:-1]).sum(1) < 0).sum())


def manner(strokes: Sequence[Stroke]) -> Manner:
    if not strokes:
        return Manner()
    moves, seconds = np.array([each.move for each in strokes]), sum(each.seconds for each in strokes)
    lengths = np.linalg.norm(moves, axis=1)
    # Edges run along the shaft, and their angles are doubled: see `edge_directions`.
    cosine, sine = (np.array([each.edge for each in strokes]) * lengths[:, None]).sum(0)
    angle = np.arctan2(sine, cosine) / 2
    along, across = (np.abs((moves * (np.cos(way), np.sin(way))).sum(1)).sum() for way in (angle, angle + np.pi / 2))
    totals = lengths.sum(), along, across, reversals(moves), *moves.sum(0), *np.abs(moves).sum(0)
    return Manner(*(float(total / seconds) for total in totals))
