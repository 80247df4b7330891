"""Reliability and confusion plots, a panel for each head."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from scrubin.evaluation.report import Plot
from scrubin.evaluation.triplets.metrics import Scored

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_COUNTED = 20  # With more classes, a cell has no room for a number.


def _reliability(heads: Mapping[str, Scored], figure: "Figure") -> None:
    from sklearn.calibration import calibration_curve

    for axes, (slot, scored) in zip(figure.subplots(1, len(heads), squeeze=False)[0], heads.items(), strict=True):
        truth, chosen, chances = scored.likeliest
        right, stated = calibration_curve(truth == chosen, chances, n_bins=10, pos_label=True)
        shares = np.full(len(chances), 1 / len(chances))
        axes.hist(chances, bins=10, range=(0, 1), weights=shares, alpha=0.3, label="share of rows")
        axes.plot([0, 1], [0, 1], ":", color="grey")
        axes.plot(stated, right, "o-", label="share right")
        axes.set(title=f"{slot}, ECE {scored.calibration_error():.3f}", xlabel="stated chance", aspect="equal")
    axes.legend()


def _confusion(heads: Mapping[str, Scored], figure: "Figure") -> None:
    from sklearn.metrics import confusion_matrix

    for axes, (slot, scored) in zip(figure.subplots(1, len(heads), squeeze=False)[0], heads.items(), strict=True):
        truth, chosen, _ = scored.likeliest
        shown = np.unique([truth, chosen])
        names = [scored.classes[index] if index >= 0 else "(no answer)" for index in shown]
        counts = confusion_matrix(truth, chosen, labels=shown) if len(shown) > 1 else np.array([[len(truth)]])
        shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
        image = axes.imshow(shares, vmin=0, vmax=1)
        for row, column in np.argwhere(counts) if len(shown) <= _MOST_COUNTED else ():
            ink = "black" if shares[row, column] > 0.6 else "white"
            axes.text(column, row, counts[row, column], color=ink, fontsize=7, ha="center", va="center")
        axes.set_xticks(range(len(shown)), names, rotation=90, fontsize=7)
        axes.set_yticks(range(len(shown)), names, fontsize=7)
        axes.set(title=slot, xlabel="predicted", ylabel="true")
        axes.grid(False)
    figure.colorbar(image, ax=figure.axes, shrink=0.6, label="share of the true class")


def plots(name: str, heads: Mapping[str, Scored]) -> list[Plot]:
    if not (drawn := {slot: scored for slot, scored in heads.items() if len(scored.likeliest[0])}):
        return []
    return [
        Plot(f"Reliability: {name}", partial(_reliability, drawn), (11, 4)),
        Plot(f"Confusion, in moments: {name}", partial(_confusion, drawn), (13, 5)),
    ]
