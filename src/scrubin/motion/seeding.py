"""Where new tracks begin."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from scrubin.arrays import Floats, Indices
from scrubin.motion.picture import Picture
from scrubin.motion.regions import NOBODY, UNNAMED, ZONES, Regions, zones
from scrubin.video.content import Image

_ON_INSTRUMENT, ON_BACKGROUND, _IN_ZONE = 24, 60, 14  # Points wanted.
_SPACING, _BACKGROUND_SPACING = 8, 24  # Pixels.
_FAINTEST_CORNER = 2e-5
_CLEAR_CHANGE = 22  # Grey levels.
_CHANGE_WEIGHT = 0.5  # Beside the 1 that a point can get for its colours.
_OF_BEST = 0.75  # How near a point must come to its instrument's most promising one.
_LEVELS = 8  # Of each of red, green and blue.
_RARE = 1e-3  # A colour that is as rare as this says little.
_GLINT = np.ones((5, 5), np.uint8)


def new_points(
    picture: Picture, regions: Regions, change: Image, places: Floats, owned: Indices
) -> tuple[Floats, Indices]:
    """The best corners of the cells that have none of `places`, up to each owner's quota, and their owners."""
    corners = _corners(picture)
    fractions, changes = picture.fractions(corners), picture.at(change, corners)
    owners, found = regions.owners(fractions), []
    for owner in np.unique(owners).tolist():
        rows = np.flatnonzero(owners == owner)
        if owner != NOBODY:
            # A map is wider than its tool, and tissue has the better corners. A tool has its own colours, and moves.
            promise = picture.at(_distinctness(picture, regions.claims[..., owner]), corners[rows])
            promise += _CHANGE_WEIGHT * np.minimum(changes[rows] / _CLEAR_CHANGE, 1)
            promise[regions.is_contested(fractions[rows])] /= 3
            rows = rows[promise >= _OF_BEST * promise.max()]
        quota = (ON_BACKGROUND, _BACKGROUND_SPACING) if owner == NOBODY else (_ON_INSTRUMENT, _SPACING)
        found.append((_spaced(corners[rows], places[owned == owner], *quota), owner))
    for zone in range(ZONES):
        moving = corners[(changes >= _CLEAR_CHANGE / 2) & (zones(fractions[:, 0]) == zone)]
        have = places[(owned == UNNAMED) & (zones(picture.fractions(places)[:, 0]) == zone)]
        found.append((_spaced(moving, have, _IN_ZONE, _SPACING), UNNAMED))
    seeds, names = zip(*found, strict=True)
    return np.concatenate(seeds), np.repeat(names, [len(each) for each in seeds])


def _corners(picture: Picture) -> Floats:
    """The clearest corner of each cell of a grid, clearest first."""
    strength = cv2.cornerMinEigenVal(picture.grey, 3) * picture.inside()
    down, across = (side // _SPACING for side in strength.shape)
    blocks = strength[: down * _SPACING, : across * _SPACING].reshape(down, _SPACING, across, _SPACING)
    cells = blocks.transpose(0, 2, 1, 3).reshape(down * across, -1)
    cell_rows, cell_columns = np.divmod(np.arange(len(cells)), across)
    rows, columns = np.divmod(cells.argmax(1), _SPACING)
    points = np.stack([cell_columns * _SPACING + columns, cell_rows * _SPACING + rows], 1).astype(np.float32)
    best = cells.max(1)
    order = np.argsort(-best, kind="stable")
    is_usable = (best > _FAINTEST_CORNER) & picture.shows(points)
    return np.asarray(points[order[is_usable[order]]])


def _distinctness(picture: Picture, claims: Floats) -> Floats:
    """From 0 to 1, how far the colour of each pixel is found only where `claims` (a grid over the area) are."""
    levels = (picture.colour // (256 // _LEVELS)).astype(np.uint16)
    colours: NDArray[Any] = np.asarray(cv2.transform(levels, np.array([[_LEVELS**2, _LEVELS, 1]])))  # One number each.
    sparse = picture.area.crop(colours)[::2, ::2]
    weights = cv2.resize(claims**2, sparse.shape[::-1]).ravel()
    claimed, rest = (
        np.bincount(sparse.ravel(), each, _LEVELS**3) / (each.sum() + 1) for each in (weights, 1 - weights)
    )
    shares = (claimed / (claimed + rest + _RARE)).astype(np.float32)[colours]
    # Opening drops glints; widening keeps the corners on the tool's outline.
    return np.asarray(cv2.dilate(cv2.morphologyEx(shares, cv2.MORPH_OPEN, _GLINT), _GLINT))


def _spaced(corners: Floats, have: Floats, wanted: int, spacing: int) -> Floats:
    """The first corner of each cell that has no point yet, until there are `wanted` points in all."""
    columns, rows = (np.concatenate([have, corners]) // spacing).T
    cells = columns + 1000 * rows  # One number each, which is quicker to sort than a pair.
    firsts = np.sort(np.unique(cells, return_index=True)[1]) - len(have)
    return np.asarray(corners[firsts[firsts >= 0][: max(wanted - len(have), 0)]])
