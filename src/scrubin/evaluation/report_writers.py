"""A report as JSON, CSV, LaTeX, Markdown or one HTML page, and on the terminal."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table as TerminalTable
from rich.text import Text

from scrubin.errors import ScrubinError, reading
from scrubin.evaluation.report import Cell, Estimate, Report, Table, number_in, worded
from scrubin.storage import appearing_whole
from scrubin.tables import csv_text, markdown

_GAP = 3  # Between two columns on the terminal.
_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # Or a row that starts with one would be an argument of \\.
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    "±": r"$\pm$",
    "≥": r"$\geq$",
    "≤": r"$\leq$",
    "→": r"$\to$",
}


def _plain(text: str) -> str:
    return worded(text, 0)[0]


def _grid(table: Table) -> list[list[str]]:
    return [[*map(_plain, table.columns)], *([" ".join(cell).strip() for cell in row] for row in table.worded_rows())]


def _remarks(report: Report) -> list[tuple[str, str]]:
    protocol = [("protocol", report.protocol)] if report.protocol else []
    return [*protocol, *(("note", note) for note in report.notes)]


def _about(report: Report) -> list[tuple[str, str]]:
    prompts = [(f"prompt {name}", text) for name, text in report.provenance.prompts.items()]
    return [*_remarks(report), *report.provenance.facts(), *prompts]


def _json_cell(cell: Cell) -> object:
    if isinstance(cell, Estimate) and number_in(cell) is not None:
        return {key: value for key, value in asdict(cell).items() if value not in (None, "")}
    return cell if isinstance(cell, str) else number_in(cell)


def as_json(report: Report) -> str:
    tables = [
        {
            "title": table.title,
            "note": table.note,
            "rows": [dict(zip(table.columns, map(_json_cell, row), strict=True)) for row in table.rows],
        }
        for table in report.tables
    ]
    about = {"title": report.title, "data": report.data, "protocol": report.protocol, "notes": report.notes}
    document = {**report.scores, **about, "provenance": asdict(report.provenance), "tables": tables}
    # NumPy's numbers become Python's, and NaN, which JSON does not have, becomes null.
    loose = json.dumps(document, default=lambda number: number.item())
    return json.dumps(json.loads(loose, parse_constant=lambda _: None), indent=2) + "\n"


def _csv_rows(report: Report) -> Iterator[Sequence[object]]:
    for table in report.tables:
        for row in table.rows:
            for column, cell in zip(table.columns[1:], row[1:], strict=True):
                extent = (cell.low, cell.high, cell.spread) if isinstance(cell, Estimate) else (None,) * 3
                value = cell if isinstance(cell, str) else number_in(cell)
                yield table.title, worded(row[0], table.digits)[0], column, value, *extent
    notes = [("note", f"{table.title}: {table.note}") for table in report.tables if table.note]
    for name, text in (*notes, *_about(report)):
        yield "About", name, "", text, None, None, None


def as_csv(report: Report) -> str:
    """A line for each cell, so that tables of any shape share one file."""
    header = ("table", "row", "column", "value", "low", "high", "spread", "data")
    return csv_text([header, *((*row, report.data) for row in _csv_rows(report))])


def as_latex(report: Report) -> str:
    def escaped(text: str) -> str:
        return _plain(text).translate(str.maketrans(_LATEX))

    lines = [r"% Needs \usepackage{booktabs}."]
    lines += [f"% {_plain(f'{name}: {text}')}" for name, text in _about(report)]
    for table in report.tables:
        header, *rows = (" & ".join(map(escaped, row)) + r" \\" for row in _grid(table))
        caption = escaped(f"{table.title} ({report.data_label}). {table.note} {report.protocol}".strip())
        alignment = "".join("r" if is_numeric else "l" for is_numeric in table.numeric_columns())
        lines += ["", r"\begin{table}", r"\centering", rf"\caption{{{caption}}}", rf"\begin{{tabular}}{{{alignment}}}"]
        lines += [r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", r"\end{table}"]
    return "\n".join(lines) + "\n"


def _markdown(text: str) -> str:
    return markdown.escaped(_plain(text))


def markdown_table(table: Table, data_label: str) -> str:
    header, *rows = _grid(table)
    caption = f"**{_markdown(table.title)}** ({data_label}). {_markdown(table.note)}".strip()
    return f"{caption}\n\n{markdown.table(header, rows, table.numeric_columns())}\n"


def as_markdown(report: Report) -> str:
    remarks = "".join(f"- {_markdown(f'{name}: {text}')}\n" for name, text in _about(report))
    tables = (markdown_table(table, report.data_label) for table in report.tables)
    return "\n".join([f"# {_markdown(report.title)}\n", *tables, remarks])


def as_html(report: Report) -> str:
    from scrubin.evaluation.report_page import page

    return page(report)


_WRITERS = {".json": as_json, ".csv": as_csv, ".tex": as_latex, ".md": as_markdown, ".html": as_html}


def check_report_name(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS or path.is_dir():
        raise ScrubinError(f"{path}: a report is a file whose name ends in one of {', '.join(_WRITERS)}")


def save_report(report: Report, path: str | Path) -> None:
    """In the format that the name ends in."""
    check_report_name(path := Path(path))
    text = _WRITERS[path.suffix.lower()](report)
    with reading(path), appearing_whole(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="replace")  # A case's name may not be Unicode.


def _fitting_columns(table: Table, width: int) -> list[list[int]]:
    """The columns in as many parts as a narrow terminal needs. Each part begins with the rows' names."""
    header, *rows = _grid(table)
    widths = [max(map(len, [name, *(row[at] for row in rows)])) + _GAP for at, name in enumerate(header)]
    parts = [[0]]
    for at in range(1, len(header)):
        if len(parts[-1]) > 1 and sum(widths[each] for each in (*parts[-1], at)) - _GAP > width:
            parts.append([0])
        parts[-1].append(at)
    return parts


def _terminal_table(table: Table, columns: list[int]) -> TerminalTable:
    shown, is_numeric = TerminalTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False), table.numeric_columns()
    for at in columns:
        shown.add_column(_plain(table.columns[at]), justify="right" if is_numeric[at] else "left", overflow="fold")
    for row in table.worded_rows():
        cells = (row[at] for at in columns)
        shown.add_row(*(Text.assemble(value, (extent and f" {extent}", "dim")) for value, extent in cells))
    return shown


def print_report(report: Report) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 160
    console.print(_plain(f"{report.title} ({report.data_label})"), style="bold")
    for table in report.tables:
        if not table.is_detail:
            console.print(Text(f"\n{_plain(table.title)}", "bold"))
            for columns in _fitting_columns(table, console.width):
                console.print(_terminal_table(table, columns))
            if table.note:
                console.print(_plain(table.note), style="dim")
    console.print()
    for name, text in _remarks(report):
        console.print(_plain(f"{name}: {text}"), soft_wrap=True)
    for name, text in report.provenance.facts():
        console.print(_plain(f"{name}: {text}"), style="dim", soft_wrap=True)
