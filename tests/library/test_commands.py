import json

import cv2
import pytest
from support.library import drawn_video, scripted_case, untimed
from support.media import flat
from typer.testing import CliRunner

from scrubin import read_events
from scrubin.cli.main import app
from scrubin.library.cases import list_cases


@pytest.fixture
def run(tmp_path):
    def invoke(*arguments, typed=None):
        variables = {"SCRUBIN_LIBRARY": str(tmp_path / "library")}
        return CliRunner().invoke(app, list(map(str, arguments)), typed, variables)

    return invoke


def test_from_adding_to_deleting(run, tmp_path, video, coached_pack, watched):
    assert "bundled packs are" in str(run("add", video).exception)
    assert "year, month and day" in str(run("add", video, "--no-pack", "--date", "01/02/2026").exception)
    added = run("add", tmp_path / "missing.mp4", video, "--pack", coached_pack, "--trainee", "Ada")
    assert (added.exit_code, added.stdout) == (1, "pegs: added, 1:12, pegs\n")
    assert "missing.mp4" in added.stderr
    hits = json.loads(run("search", "probe", "peg", "--json", "--kind", "triplet").stdout)
    assert {(hit["case"], hit["text"]) for hit in hits} == {("pegs", "probe / push / peg")}
    run("cases", "edit", "pegs", "--trainee", "", "--tag", "good", "--date", "2026-02-01")
    [case] = json.loads(run("cases", "list", "--json", "--tag", "good").stdout)
    assert (case["trainee"], case["date"]) == (None, "2026-02-01")
    assert "Nothing is blanked" in run("export", "pegs", "--preview").stdout
    run("export", "pegs", "--events", tmp_path / "a.jsonl")
    assert untimed(read_events(tmp_path / "a.jsonl")) == watched
    assert [run("cases", *each).exit_code for each in (["resume"], ["delete", "pegs"])] == [0, 0]
    assert "pegs" not in run("cases", "list").stdout


def test_only_a_terminal_is_asked_before_deleting(run, library, monkeypatch):
    for name in "abcd":
        scripted_case(library, name)
    assert run("cases", "delete", "a").stdout == "Deleted a.\n"
    monkeypatch.setattr("scrubin.cli.cases._is_at_a_terminal", lambda: True)
    assert run("cases", "delete", "b", typed="\n").exit_code == 1
    run("cases", "delete", "c", typed="y\n")
    run("cases", "delete", "d", "--yes")
    assert [case.name for case in list_cases(library)] == ["b"]


def test_an_empty_search_and_a_trimmed_export_explain_themselves(run, library, tmp_path):
    scripted_case(library)
    nothing = run("search", "hook", "disects", "--json")
    assert (json.loads(nothing.stdout), nothing.stderr) == ([], 'Nothing found. No case has "disects".\n')
    trimmed = run("export", "first", "--csv", tmp_path / "a.csv", "--start", "0.05", "--end", "0.12")
    assert "00:00:00.050 to 00:00:00.120, which is 0.07 s" in trimmed.stdout


def test_joining_names_the_parts_that_are_cases_already(run, video, tmp_path):
    second = drawn_video(tmp_path / "second.mp4")
    run("add", second, "--no-pack")
    assert "cases of their own, which stay: second." in run("add", video, second, "--no-pack", "--join").stderr


def test_a_photograph_and_a_cut_off_recording_are_refused_with_their_cause(run, library, video, tmp_path):
    for name in ("a.JPG", "b.png"):
        cv2.imwrite(str(tmp_path / name), flat(90))
    (tmp_path / "c.mp4").write_bytes(video.read_bytes()[:5000])
    errors = run("add", *(tmp_path / name for name in ("a.JPG", "b.png", "c.mp4")), "--no-pack").stderr
    assert (errors.count("a still picture"), errors.count("power failure"), list_cases(library)) == (2, 1, [])


def test_help_is_a_command_and_a_bundled_packs_capitals_do_not_matter(run):
    assert "Live commentary" in run("help").stdout
    assert "--yes" in run("help", "cases", "delete").stdout
    assert json.loads(run("packs", "show", "Cholecystectomy", "--json").stdout)["name"] == "cholecystectomy"
