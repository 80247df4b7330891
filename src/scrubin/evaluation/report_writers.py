"""A report as JSON, CSV, LaTeX, Markdown or one HTML page."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from scrubin.errors import ScrubinError, reading
from scrubin.evaluation.report import Cell, Estimate, Report, Table, number_in, one_line, worded
from scrubin.storage import appearing_whole
from scrubin.tables import csv_text, markdown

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


def _about(report: Report) -> list[tuple[str, str]]:
    prompts = [(f"prompt {name}", text) for name, text in report.provenance.prompts.items()]
    return [*report.remarks(), *report.provenance.facts(), *prompts]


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
    about |= {"leak": report.leak} if report.leak else {}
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
    leak = [("THIS LEAKS", report.leak)] if report.leak else []
    for name, text in (*leak, *notes, *_about(report)):
        yield "About", name, "", text, None, None, None


def as_csv(report: Report) -> str:
    """A line for each cell, so that tables of any shape share one file."""
    header = ("table", "row", "column", "value", "low", "high", "spread", "data")
    return csv_text([header, *((*row, report.data) for row in _csv_rows(report))])


def _latex(text: str) -> str:
    return one_line(text).translate(str.maketrans(_LATEX))


def as_latex(report: Report) -> str:
    lines = [r"% Needs \usepackage{booktabs}."]
    lines += [f"% {one_line(f'{name}: {text}')}" for name, text in _about(report)]
    for table in report.tables:
        header, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in table.grid())
        caption = _latex(f"{table.title} ({report.label}). {table.note} {report.protocol}".strip())
        alignment = "".join("r" if is_numeric else "l" for is_numeric in table.numeric_columns())
        lines += ["", r"\begin{table}", r"\centering", rf"\caption{{{caption}}}", rf"\begin{{tabular}}{{{alignment}}}"]
        lines += [r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", r"\end{table}"]
    return "\n".join(lines) + "\n"


def _markdown(text: str) -> str:
    return markdown.escaped(one_line(text))


def markdown_table(table: Table, data_label: str) -> str:
    header, *rows = table.grid()
    caption = f"**{_markdown(table.title)}** ({_markdown(data_label)}). {_markdown(table.note)}".strip()
    return f"{caption}\n\n{markdown.table(header, rows, table.numeric_columns())}\n"


def as_markdown(report: Report) -> str:
    remarks = "".join(f"- {_markdown(f'{name}: {text}')}\n" for name, text in _about(report))
    tables = (markdown_table(table, report.label) for table in report.tables)
    return "\n".join([f"# {_markdown(report.title)}\n", *tables, remarks])


def as_html(report: Report) -> str:
    from scrubin.evaluation.report_page import page  # Matplotlib loads slowly.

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
