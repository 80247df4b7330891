import csv
import json
import math
import re

import numpy as np
import pytest

from scrubin import ScrubinError
from scrubin.evaluation.report import Estimate, Plot, Provenance, PValue, Report, Table
from scrubin.evaluation.report_terminal import print_report
from scrubin.evaluation.report_writers import save_report

AWKWARD = "=A1 <b>50% [red]a_b|$\\x$"
REPORT = Report(
    "Systems",
    [
        Table(
            "Scores",
            ["system", "AUC", "p", "rows"],
            [
                [AWKWARD, Estimate(0.756, 0.7, 0.8, mark="*"), PValue(0.000031), np.int64(12)],
                ["plain", Estimate(0.5, spread=0.01), None, math.nan],
            ],
        )
    ],
    data="simulated",
    protocol="Folds by case.",
    plots=[Plot("Curve", lambda figure: figure.subplots().set_title(AWKWARD), (2, 1))],
    provenance=Provenance({"toy": "abc123"}, {"judge": "org/model@f00d"}, {"judge": "Rate it.\nBe fair."}, 4711),
    scores={"auc": np.float32(0.5), "undefined": math.nan},
)


def saved(folder, suffix):
    save_report(REPORT, folder / f"report{suffix}")
    return (folder / f"report{suffix}").read_text()


@pytest.mark.parametrize("suffix", [".json", ".csv", ".tex", ".md", ".html"])
def test_every_file_can_be_tied_to_its_weights_and_says_that_it_is_simulated(tmp_path, suffix):
    text = saved(tmp_path, suffix)
    for fact in ("abc123", "org/model@f00d", "Be fair.", "4711", "simulated", "Folds by case."):
        assert fact in text


def test_json_has_the_headline_first_and_null_for_what_is_missing(tmp_path):
    document = json.loads(saved(tmp_path, ".json"), parse_constant=pytest.fail)
    assert list(document.items())[:2] == [("auc", 0.5), ("undefined", None)]
    first, second = document["tables"][0]["rows"]
    assert first["AUC"] == {"value": 0.756, "low": 0.7, "high": 0.8, "mark": "*"}
    assert (first["rows"], second["p"], second["rows"]) == (12, None, None)


def test_csv_keeps_numbers_whole_and_runs_no_formula(tmp_path):
    _, first, *_ = csv.reader(saved(tmp_path, ".csv").splitlines(keepends=True))
    assert first == ["Scores", f"'{AWKWARD}", "AUC", "0.756", "0.7", "0.8", "", "simulated"]


def test_latex_and_markdown_keep_text_as_text(tmp_path):
    latex, markdown = saved(tmp_path, ".tex"), saved(tmp_path, ".md")
    assert r"=A1 $<$b$>$50\% {[}red{]}a\_b$|$\$\textbackslash{}x\$ & 0.76{*} {[}0.70, 0.80{]} & 3.1e-05 & 12" in latex
    assert r"plain & 0.50 $\pm$ 0.01 & n/a & n/a \\" in latex
    assert "\nBe fair" not in latex
    assert r"| =A1 \<b>50% [red]a_b\|$\\x$ | 0.76\* [0.70, 0.80] |" in markdown


def test_the_page_stands_alone(tmp_path):
    page = saved(tmp_path, ".html")
    assert re.findall(r'(?:src|href)="(.{22})', page) == ["data:image/png;base64,"]
    assert "<b>" not in page
    assert "not for clinical decisions" in page


def test_the_terminal_shows_text_as_it_is(capsys):
    print_report(REPORT)
    shown = capsys.readouterr().out
    assert all(part in shown for part in (AWKWARD, "0.76* [0.70, 0.80]", "simulated data", "abc123"))


def test_a_table_that_is_too_wide_is_printed_in_parts_and_no_cell_is_broken(capsys):
    cells = [Estimate(number, 0, 100) for number in range(12)]
    print_report(Report("Wide", [Table("Scores", ["system", *"abcdefghijkl"], [["ours", *cells]])]))
    shown = capsys.readouterr().out
    assert (shown.count("ours"), shown.count("[0.00, 100.00]")) == (2, 12)


def test_an_unknown_format_is_named(tmp_path):
    with pytest.raises(ScrubinError, match=r"ends in one of \.json"):
        save_report(REPORT, tmp_path / "report.pdf")
