"""A report on the terminal."""

from rich import box
from rich.console import Console
from rich.table import Table as TerminalTable
from rich.text import Text

from scrubin.evaluation.report import Report, Table, one_line

_GAP = 3  # Between two columns.
_PIPED_WIDTH = 160


def _fitting_columns(table: Table, width: int) -> list[list[int]]:
    """The columns in as many parts as a narrow terminal needs. Each part begins with the rows' names."""
    widths = [max(map(len, column)) + _GAP for column in zip(*table.grid(), strict=True)]
    parts = [[0]]
    for at in range(1, len(widths)):
        if len(parts[-1]) > 1 and sum(widths[each] for each in (*parts[-1], at)) - _GAP > width:
            parts.append([0])
        parts[-1].append(at)
    return parts


def _terminal_table(table: Table, columns: list[int]) -> TerminalTable:
    shown, is_numeric = TerminalTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False), table.numeric_columns()
    for at in columns:
        shown.add_column(one_line(table.columns[at]), justify="right" if is_numeric[at] else "left", overflow="fold")
    for row in table.worded_rows():
        cells = (row[at] for at in columns)
        shown.add_row(*(Text.assemble(value, (extent and f" {extent}", "dim")) for value, extent in cells))
    return shown


def print_report(report: Report) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    console.print(one_line(f"{report.title} ({report.label})"), style="bold")
    for table in report.tables:
        if not table.is_detail:
            console.print(Text(f"\n{one_line(table.title)}", "bold"))
            for columns in _fitting_columns(table, console.width):
                console.print(_terminal_table(table, columns))
            if table.note:
                console.print(one_line(table.note), style="dim")
    console.print()
    for name, text in report.remarks():
        console.print(one_line(f"{name}: {text}"), soft_wrap=True)
    for name, text in report.provenance.facts():
        console.print(one_line(f"{name}: {text}"), style="dim", soft_wrap=True)
