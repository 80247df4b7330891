import json

from support.judging import summary, table, write_events
from support.language import Scripted
from typer.testing import CliRunner

from scrubin import ScrubinError
from scrubin.cli.main import app
from scrubin.events import Words


def run(*arguments):
    return CliRunner().invoke(app, ["eval", *map(str, arguments)])


def test_a_refused_judge_fails_the_command_but_leaves_the_report(tmp_path, monkeypatch):
    monkeypatch.setattr("scrubin.evaluation.judging.exam.open_model", lambda *_: Scripted(lambda *_: "5"))
    lines = table(tmp_path / "lines.csv", "case,reference,generated", [["a", "Cut it.", "Cut it now."]])
    result = run("feedback", lines, "--judge", "small", "--json", "--data", "real", "--out", tmp_path / "report.html")
    assert isinstance(result.exception, ScrubinError)
    assert json.loads(result.stdout)["refusal"] == str(result.exception)
    assert "ROUGE-1 recall" in (tmp_path / "report.html").read_text()
    assert run("feedback", lines).exit_code == 0
    assert "among the inputs" in str(run("feedback", lines, "--out", lines).exception)


def test_a_report_that_cannot_be_saved_is_still_shown(tmp_path):
    lines = table(tmp_path / "lines.csv", "case,reference,generated", [["a", "Cut it.", "Cut it now."]])
    (tmp_path / "file").touch()
    result = run("feedback", lines, "--out", tmp_path / "file" / "report.md")
    assert isinstance(result.exception, ScrubinError)
    assert "ROUGE-1 recall" in result.stdout


def test_a_sheet_goes_out_and_comes_back(tmp_path):
    lines = table(tmp_path / "lines.csv", "case,reference,generated", [[case, "Cut.", f"Say {case}"] for case in "123"])
    assert "Wrote 3 pairs" in run("sheet", lines, "--out", tmp_path / "sheet.csv").stdout
    rows = [line.split(",") for line in (tmp_path / "sheet.csv").read_text().splitlines()[-3:]]
    sheets = [
        table(tmp_path / name, "item,rating", [[row[0], row[2][-1]] for row in rows]) for name in ("a.csv", "b.csv")
    ]
    assert "1.00" in run("agreement", lines, *sheets).stdout


def test_triplets_and_narration_print_their_tables(tmp_path):
    chances = table(tmp_path / "p.csv", "case,time,instrument,confidence", [["a", 0, "hook", 1], ["a", 1, "clip", 1]])
    assert "mAP" in run("triplets", chances, chances).stdout
    truth = table(tmp_path / "a.csv", "start,end,text", [[0, 2, "The hook cuts."]])
    events = write_events(tmp_path / "ours" / "a.jsonl", [Words(start=1, end=2, text="The hook cuts."), summary(3)])
    assert "100.0" in run("narration", truth, events).stdout
