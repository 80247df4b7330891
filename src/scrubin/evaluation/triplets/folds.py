"""Which rows are scored together."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.model_selection import KFold, StratifiedGroupKFold, StratifiedKFold

from scrubin.arrays import Indices
from scrubin.errors import ScrubinError
from scrubin.evaluation.triplets.moments import Moment, cases_of
from scrubin.teaching.footage import content
from scrubin.video.folder import read_image

_BLANK_RANGE = 16  # Of 255. Compression leaves a painted picture a little uneven.


def _given(moments: Sequence[Moment]) -> list[Indices]:
    folds = np.array([each.fold for each in moments])
    if "" in folds or len(set(folds)) < 2:
        raise ScrubinError("with a column `fold`, every row needs one, and there must be at least two")
    first: dict[str, str] = {}
    for each in moments:
        if (other := first.setdefault(each.case, each.fold)) != each.fold:
            raise ScrubinError(f"case {each.case} is on both sides of a split: it is in {other!r} and {each.fold!r}")
    # With a side named `train`, it is one split and not a rotation.
    return [np.flatnonzero(folds == name) for name in sorted(set(folds)) if name not in ("train", "training")]


def _is_blank(still: Path) -> bool:
    """Data sets paint over the frames that were taken outside the body, so those are alike in every case."""
    return bool(np.ptp(read_image(still, 64), axis=(0, 1)).max() < _BLANK_RANGE)


def check_no_copies(moments: Sequence[Moment]) -> None:
    owners: dict[str, str] = {}
    for still, video, case in dict.fromkeys((each.image, each.video, each.case) for each in moments):
        picture = still or video
        owner = owners.setdefault(content(picture), case) if picture else case
        if owner != case and not (still and _is_blank(still)):
            raise ScrubinError(f"cases {owner} and {case} both have {picture}, which could be on both sides of a split")


def split(moments: Sequence[Moment], count: int, is_shuffled: bool, seed: int) -> tuple[list[Indices], str]:
    """The rows of each fold, and the protocol in words."""
    if any(each.fold for each in moments):
        if is_shuffled:
            raise ScrubinError("--shuffled ignores cases, but the table gives its own folds")
        return (folds := _given(moments)), f"The table's own split by case, with {len(folds)} scored."
    cases = cases_of(moments)
    count = min(count, len(moments if is_shuffled else cases))
    if count < 2:
        raise ScrubinError("folds by case need at least 2 folds and 2 cases; a single case would be on both sides")
    _, strata, sizes = np.unique([str(each.triplets[:1]) for each in moments], return_inverse=True, return_counts=True)
    if sizes.max() < count:  # scikit-learn cannot stratify unless some class can be in every fold.
        strata = np.zeros_like(strata)
    groups = np.array([each.case for each in moments])
    if is_shuffled:
        splitter = (StratifiedKFold if sizes.max() >= count else KFold)(count, shuffle=True, random_state=seed)
        protocol = (
            f"THIS LEAKS: {count} folds shuffled over rows, so each case is on both sides and scores are inflated."
        )
    elif count == len(cases):
        return [np.flatnonzero(groups == case) for case in cases], f"{count} folds, each of one whole case."
    else:
        splitter = StratifiedGroupKFold(count, shuffle=True, random_state=seed)
        protocol = f"{count} folds of whole cases, stratified by triplet."
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # Rare classes are named in the report.
        return [test for _, test in splitter.split(strata, strata, groups) if len(test)], protocol
