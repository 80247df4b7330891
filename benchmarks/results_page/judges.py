"""The judges' exams."""

import sys

from scrubin.evaluation.judging.exam import examine_judge
from scrubin.evaluation.report import Table
from scrubin.evaluation.report_writers import markdown_table
from scrubin.language.local import DEFAULT

from .page import Page

JUDGE = "nli:facebook/bart-large-mnli@d7645e127eaf1aefc7862fd59a17a5aa8558b8ce"


def judges(page: Page) -> None:
    small, entailment = examine_judge(DEFAULT.id), examine_judge(JUDGE)
    if refusal := entailment.scores["refusal"]:
        sys.exit(f"No judged table can be made: {refusal}")
    rows = [
        [f"{skill}: {name.lower()}", asked, needed, right, theirs.cell(name, "Right")]
        for skill, ours, theirs in zip(("fidelity", "preference"), small.tables, entailment.tables, strict=True)
        for name, right, asked, needed, _ in ours.rows
    ]
    table = Table("Right answers in the exam", ["Known pairs", "Asked", "Needed", "SmolLM2-1.7B", "BART-MNLI"], rows)
    page.say("## The judges")
    page.parts.append(markdown_table(table, "model-written pairs"))
    page.note_sources(small)
    page.say(
        f"""SmolLM2-1.7B {"is refused" if small.scores["refusal"] else "passes"}. BART-MNLI passes, and gave every
        judged figure here. It tends to call any other action a contradiction, so its level 1 is wider than "opposite
        or unsafe". It scores each narration alone, so its two orders cannot disagree. No person has checked its
        ratings."""
    )
