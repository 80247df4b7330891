"""Rebuilds docs/results.md, or prints the sections that are named.

python benchmarks/results.py [SECTION...] [--data ../shared/data] [--work FOLDER]

What is missing is built: the folds' heads, the simulated cases (with espeak-ng), their corpus and their packs.
Features, training and the models' replies are cached, so a run resumes.
"""

import argparse
from pathlib import Path

from results_page import feedback, judges, narration, real
from results_page.page import Page

from scrubin.storage import appearing_whole, cache_folder

ROOT = Path(__file__).parents[1]
OPENING = """# Results

`python benchmarks/results.py` writes this page, and [evaluation](evaluation.md) defines the measures. Brackets hold 95%
intervals, bootstrapped over cases. Simulated cases are drawn box-trainer exercises with a scripted trainer: they show
that the methods run end to end, and nothing about surgery. The [papers'](papers.md) figures come from private data,
other models and another judge, and are only context. All models ran on a CPU.

## Against the papers

A finding agrees or goes against a paper when its interval lies on one side of 0. The intervals are not corrected for
the number of findings. With so few cases they are rough, and those of macro or pooled scores lean upwards.

| The papers' claim | Measure | Theirs | Here | Data | Verdict |
| --- | --- | ---: | ---: | --- | --- |"""


def text_of(page: Page) -> str:
    sources = "".join(f"- `{each}`\n" for each in sorted(page.sources))
    return "\n".join([OPENING, *page.findings, "", *page.parts, "## Made with\n", sources])


if __name__ == "__main__":
    page = Page()
    sections = {
        "pack": lambda: real.pack(page, options.data, options.work),
        "ladder": lambda: real.ladder(page, options.data, options.work),
        "judges": lambda: judges.judges(page),
        "narration": lambda: narration.narration(page, options.work),
        "advice": lambda: feedback.advice(page, options.work),
        "feedback": lambda: feedback.feedback(page, options.work),
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(sections))
    parser.add_argument("--data", type=Path, default=ROOT.parent / "shared" / "data", help="as in docs/training.md")
    parser.add_argument("--work", type=Path, default=cache_folder() / "results")
    options = parser.parse_args()
    if unknown := set(options.sections) - sections.keys():
        parser.error(f"there is no section {min(unknown)!r}")
    for name in options.sections or sections:
        sections[name]()
    if options.sections:
        print(text_of(page))
    else:
        with appearing_whole(ROOT / "docs" / "results.md") as draft:
            draft.write_text(text_of(page), encoding="utf-8")
