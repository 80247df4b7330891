"""What the sections write on: text, tables, findings, and what they can be traced to."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from scrubin.evaluation.report import DATA_LABELS, Data, Estimate, Report, Table, worded
from scrubin.evaluation.report_writers import markdown_table
from scrubin.textfiles import read_toml

PAPERS = read_toml(Path(__file__).with_name("papers.toml"))


@dataclass
class Page:
    parts: list[str] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    sources: set[str] = field(default_factory=set)

    def say(self, text: str) -> None:
        """A heading or a paragraph."""
        lines = textwrap.fill(" ".join(text.split()), 120, break_long_words=False, break_on_hyphens=False)
        self.parts.append(lines + "\n")

    def show(self, report: Report, data: Data, title: str, columns: Sequence[str] = (), caption: str = "") -> None:
        """One of the report's tables: the rows' names, and all its columns or only these."""
        table = report.table(title)
        columns = [table.columns[0], *(columns or table.columns[1:])]
        rows = [[table.cell(row[0], column) for column in columns] for row in table.rows]
        self.parts.append(markdown_table(Table(caption or title, columns, rows, table.digits), DATA_LABELS[data]))
        self.note_sources(report)

    def note_sources(self, report: Report) -> None:
        record = report.provenance
        self.sources |= {model.split(":")[-1] for model in record.models.values() if "@" in model}
        self.sources |= {f"pack {each}" for hashes in record.pack_hashes.values() for each in hashes.split(", ")}
        self.sources.add(f"scrubin {record.scrubin_version}")

    def context(self, name: str) -> None:
        self.parts.append(markdown_table(Table(**PAPERS[name]), "the paper's private data; context only"))

    def finding(self, claim: str, measure: str, theirs: str, ours: Estimate, data: Data, digits: int = 2) -> None:
        """`ours` is above 0 where the paper's claim holds."""
        verdict = "agrees" if ours.low > 0 else "**goes against**" if ours.high < 0 else "cannot tell"
        shown = " ".join(worded(replace(ours, mark=""), digits))
        self.findings.append(f"| {claim} | {measure} | {theirs} | {shown} | {data} | {verdict} |")
