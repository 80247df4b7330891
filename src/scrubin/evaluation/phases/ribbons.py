"""Ribbon plots: for each case, the truth above the prediction."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from scrubin.evaluation.phases.alignment import NOTHING, Aligned
from scrubin.evaluation.report import Plot

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CASES_IN_A_PLOT, _MOST_CASES, _LEGEND_COLUMNS, _LONGEST_NAME = 20, 200, 4, 32
# Okabe and Ito's, which colour-blind readers can tell apart.
_COLOURS = ("#56b4e9", "#e69f00", "#009e73", "#f0e442", "#cc79a7", "#0072b2", "#d55e00", "#e8e8e8")
_NO_CLASS = "#454e5a"


def _short(name: str) -> str:
    name = name.replace("_", " ")
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"


def _draw(cases: Mapping[str, Aligned], names: list[str], figure: "Figure") -> None:
    from matplotlib import colormaps
    from matplotlib.colors import to_hex
    from matplotlib.patches import Patch

    dark_then_light = [*range(0, 20, 2), *range(1, 20, 2)]  # These palettes put like colours side by side.
    many = [to_hex(colormaps[name](index)) for name in ("tab20", "tab20b", "tab20c") for index in dark_then_light]
    palette = _COLOURS if len(names) <= len(_COLOURS) else many
    colours = {index: palette[index % len(palette)] for index in range(len(names))} | {NOTHING: _NO_CLASS}
    axes, shown = figure.subplots(), set[int]()
    for row, aligned in enumerate(cases.values()):
        minutes = np.stack([aligned.starts, aligned.lengths], 1) * aligned.tick / 60
        for classes, top in ((aligned.truth, row - 0.38), (aligned.predicted, row + 0.02)):
            faces = [colours[each] for each in classes.tolist()]
            axes.broken_barh(minutes.tolist(), (top, 0.36), facecolors=faces, linewidth=0, antialiased=False)
            shown.update(classes.tolist())
    axes.set_yticks(range(len(cases)), map(_short, cases))
    axes.set(xlabel="Minutes", ylabel="Case", ylim=(len(cases) - 0.45, -0.55), xlim=(0, None))
    axes.tick_params(axis="y", length=0)
    labels = dict(enumerate(map(_short, names))) | {NOTHING: "none"}
    handles = [Patch(color=colours[index], label=label) for index, label in labels.items() if index in shown]
    figure.legend(handles=handles, loc="outside upper left", ncols=_LEGEND_COLUMNS, fontsize="small")


def ribbons(level: str, cases: Mapping[str, Aligned], names: list[str]) -> Iterator[Plot]:
    for first in range(0, min(len(cases), _MOST_CASES), _CASES_IN_A_PLOT):
        part = dict(list(cases.items())[first : first + _CASES_IN_A_PLOT])
        height = 0.9 + 0.42 * len(part) + 0.22 * (len(names) // _LEGEND_COLUMNS + 1)  # Inches: axis, cases, legend.
        title = f"{level.capitalize()}s over time: truth above, prediction below"
        if len(part) < len(cases):
            title += f" (cases {first + 1} to {first + len(part)} of {len(cases)})"
        yield Plot(title, partial(_draw, part, names), (10, height))
