"""Folds of whole cases."""

from scrubin.corpus.labels import Case


def case_folds(cases: list[Case], count: int) -> list[list[str]]:
    """Deals cases in turn, those with triplets first, so that each fold gets its share of the rarer labels."""
    ordered = sorted(cases, key=lambda case: all(label.activities is None for label in case.frames))
    return [[case.name for case in ordered[fold::count]] for fold in range(min(count, len(cases)))]
