import json
import subprocess
import sys
from dataclasses import replace
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import jaccard_score, precision_score, recall_score
from typer import Typer
from typer.testing import CliRunner

from scrubin import ScrubinError, save_report
from scrubin.cli.evaluate_phases import phases
from scrubin.evaluation.phases import evaluate_phases
from scrubin.pack import Pack

HEADLINE = ("accuracy", "jaccard", "edit", "f1@10", "f1@25", "f1@50")


def rows(labels, step=25):
    """One label a second, as Cholec80 writes them."""
    return "Frame\tPhase\n" + "".join(f"{index * step}\t{label}\n" for index, label in enumerate(labels))


def events(states, seconds=None, **summary):
    lines = [
        {"type": "state", "start": time, "end": time + 1, "phase": phase, "step": step} for time, phase, step in states
    ]
    lines += [{"type": "summary", "start": 0, "end": seconds, **summary}] if seconds else []
    return "".join(f"{json.dumps(line)}\n" for line in lines)


def write(root, truth, predicted):
    for folder, files in (("truth", truth), ("predicted", predicted)):
        (root / folder).mkdir(exist_ok=True)
        for name, text in (files if isinstance(files, dict) else {"video01-phase.txt": files}).items():
            (root / folder / name).write_text(text)
    return root / "truth", root / "predicted"


def score(root, truth, predicted, **options):
    return evaluate_phases(*write(root, truth, predicted), **options)


def test_by_hand(tmp_path):
    truth = {"video1-phase.txt": rows("AAAABBBBCC"), "video2-phase.txt": rows("AABB")}
    predicted = {"VID01.txt": rows("AAAAAABABB"), "2.txt": rows("AABB")}
    report = score(tmp_path, truth, predicted)
    # In the first case A has 4 of 7 seconds in common, B 1 of 6 and C none. Its segments overlap by 2/3 and 1/4.
    expected = [(0.5 + 1) / 2, ((4 / 7 + 1) / 2 + (1 / 6 + 1) / 2 + 0) / 3, (2 / 4 + 1) / 2, 11 / 14, 11 / 14, 9 / 14]
    assert [report.scores[name] / 100 for name in HEADLINE] == pytest.approx(expected)
    assert (report.scores["transition_delay"], report.scores["transitions_missed"]) == pytest.approx((1, 100 / 3))
    accuracy = report.table("Phases").cell("Accuracy", "Score")
    assert (accuracy.low, accuracy.high) == (50, 100)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), max_size=40))
def test_one_case_agrees_with_scikit_learn(tmp_path_factory, pairs):
    truth, predicted = zip((0, 0), (1, 2), *pairs, strict=True)
    scores = score(tmp_path_factory.mktemp("case"), rows(truth), rows(predicted)).scores
    for name, measure in (("jaccard", jaccard_score), ("precision", precision_score), ("recall", recall_score)):
        expected = measure(truth, predicted, labels=sorted(set(truth)), average="macro", zero_division=0)
        assert scores[name] == pytest.approx(100 * expected)


def segments(labels):
    return [(label, {at for at, _ in run}) for label, run in groupby(enumerate(labels), key=lambda each: each[1])]


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), max_size=30))
def test_segmental_f1_is_that_of_comparing_every_pair_of_segments(tmp_path_factory, pairs):
    truth, predicted = zip((0, 0), (1, 2), *pairs, strict=True)
    true, said = segments(truth), segments(predicted)
    overlaps = [[(a == b) * len(x & y) / len(x | y) for a, x in true] for b, y in said]
    scores = score(tmp_path_factory.mktemp("case"), rows(truth), rows(predicted)).scores
    for least in (10, 25, 50):
        found = {row.index(max(row)) for row in overlaps if max(row) >= least / 100}
        assert scores[f"f1@{least}"] == pytest.approx(200 * len(found) / (len(true) + len(said)))


@pytest.mark.parametrize("name", ["mid_ED-TCN", "eval_ED-TCN"])
def test_the_published_segmental_scores_are_reproduced(data, tmp_path, name):
    folder = data / "oracles" / "segmental"
    videos = json.loads((folder / f"{name}.json").read_text())
    sides = [
        {
            f"video{number}-phase.txt": rows([label for label, start, end in video[side] for _ in range(start, end)])
            for number, video in enumerate(videos)
        }
        for side in ("truth", "pred")
    ]
    scores = score(tmp_path, *sides, background=["0"]).scores
    keys = {"f1_10": "f1@10", "f1_25": "f1@25", "f1_50": "f1@50", "edit": "edit", "acc": "accuracy"}
    expected = json.loads((folder / "expected.json").read_text())["recomputed"][name]
    assert {key: round(scores[ours], 3) for key, ours in keys.items()} == expected


def test_a_phase_absent_from_the_truth_is_left_out_and_named(tmp_path):
    truth = {"a-phase.txt": rows("0011"), "b-phase.txt": rows("0022")}
    report = score(tmp_path, truth, truth)
    assert (report.scores["jaccard"], report.table("Each phase").cell("2", "Cases")) == (100, 1)
    report = score(tmp_path, truth, truth | {"a-phase.txt": rows("0015")})
    assert report.scores["jaccard"] == pytest.approx(250 / 3)
    assert any("left out" in note and note.endswith(": 5.") for note in report.notes)


def test_labels_at_25_fps_and_predictions_at_1_are_aligned_by_time(tmp_path):
    frames = ["A"] * 60 + ["B"] * 66
    assert score(tmp_path, rows(frames, step=1), rows(frames[::25])).scores["accuracy"] == 100
    with pytest.raises(ScrubinError, match=r"lengths differ: 5\.04 s .* 0\.24 s .*--predicted-fps"):
        score(tmp_path, rows(frames, step=1), rows(frames[::25], step=1))
    assert score(tmp_path, rows(frames, step=1), rows(frames[::25], step=1), predicted_fps=1).scores["accuracy"] == 100
    late = score(tmp_path, rows(frames, step=1), rows(["A", *frames[:-1]], step=1))
    assert late.scores["accuracy"] == pytest.approx(100 * 125 / 126)


def test_boundaries_are_strict_unless_the_report_says_otherwise(tmp_path):
    sides = rows("AAAAABBBBB"), rows("ABAAAAAABB")
    strict, relaxed = score(tmp_path, *sides), score(tmp_path, *sides, relaxed=2)
    assert (strict.scores["accuracy"], strict.protocol.split()[0]) == (60, "Strict")
    assert (relaxed.scores["accuracy"], relaxed.protocol.split()[0]) == (80, "Relaxed")
    assert relaxed.scores["f1@50"] == strict.scores["f1@50"]


def test_events_are_scored_as_announced_and_tied_to_their_weights(tmp_path):
    truth = "start,end,phase,step\n0,4,open,lift\n4,10,Close up,tie\n10,12,Close up,\n"
    summary = {"pack": "toy", "pack_hash": "abc", "models": {"encoder": "org/model@f00d"}, "simulated": True}
    predicted = events([(1, "open", "lift"), (5, "close_up", None), (7, "close_up", "tie")], 30, **summary)
    report = score(tmp_path, {"op.csv": truth}, {"op.events.jsonl": predicted}, seed=5)
    assert (report.scores["accuracy"], report.scores["steps"]["accuracy"]) == pytest.approx((100 * 10 / 12, 60))
    assert (report.scores["transition_delay"], report.scores["steps"]["transition_delay"]) == (1, 3)
    provenance = report.provenance
    assert (provenance.pack_hashes, provenance.models, provenance.seed) == ({"toy": "abc"}, summary["models"], 5)
    assert report.data == "simulated"
    assert "past the last label" in report.notes[0]
    assert "No phase was predicted for 1 s" in report.notes[1]


def test_numbers_and_names_meet_through_a_pack(tmp_path):
    predicted = {"video01.jsonl": events([(0, "preparation", None), (3, "CalotTriangleDissection", None)])}
    report = score(tmp_path, rows("00111111"), predicted)
    assert (report.scores["accuracy"], report.scores["steps"]) == (87.5, None)
    assert "bundled pack cholecystectomy" in report.notes[0]
    assert score(tmp_path, rows("00111111"), predicted, pack="cholecystectomy").notes == []


def test_observations_are_scored_only_when_asked(tmp_path):
    seen = [{"A": 0.6, "B": 0.4}, {}, {"A": 0.1, "B": 0.9}, {"A": 0.1, "B": 0.9}]
    lines = [{"type": "observation", "start": time, "end": time + 1, "phases": each} for time, each in enumerate(seen)]
    predicted = {"1.jsonl": "\n".join(map(json.dumps, lines))}
    with pytest.raises(ScrubinError, match=r"no phase is ever predicted; .* try --observed"):
        score(tmp_path, rows("AABB"), predicted)
    assert score(tmp_path, rows("AABB"), predicted, observed=True).scores["accuracy"] == 75


def test_only_labelled_moments_are_scored(tmp_path):
    report = score(tmp_path, "0\tA\n25\tA\n50\tA\n175\tB\n", rows("AAABABABAA"))
    assert [report.scores[name] for name in HEADLINE] == [100] * 6


def test_one_label_to_ignore_need_not_be_in_a_list(tmp_path):
    assert score(tmp_path, rows(["A", "B", "idle"]), rows("ABB"), ignore="idle").scores["accuracy"] == 100


def test_a_phase_that_is_never_found_is_named(tmp_path):
    assert score(tmp_path, rows(["open", "cut", "cutt"]), rows(["open", "cut", "cut"])).notes[0].endswith(": cutt.")


def test_partial_predictions_are_scored_only_when_asked(tmp_path):
    truth = {"1-phase.txt": rows("AABB"), "2-phase.txt": rows("AABB")}
    report = score(tmp_path, truth, {"1-phase.txt": rows("AAB")}, partial=True)
    assert (report.scores["accuracy"], report.notes[0]) == (75, "Not scored, having no prediction: 2.")


@pytest.mark.parametrize(
    ("truth", "predicted", "message"),
    [
        (rows("AABB"), rows("AAB"), "case 1: the lengths differ: 4 s in .* 3 s in"),
        ({"1.csv": "time;phase\n0;A\n1;B"}, {"1.csv": "time,phase\n0,A\n1,B\n2,B"}, "lengths differ"),
        (rows("AABB"), rows("AABBB"), "lengths differ"),
        (rows("AABBBBBB"), {"1.jsonl": events([(0, "A", None)], 3)}, "lengths differ"),
        (rows("AABB"), rows("AABX"), "the phase 'X' is unknown; the truth has A, B"),
        (rows("0011"), rows([0, 0, 1, 99]), "'99' is unknown"),
        (rows("01"), rows(["preparation", "lunch"]), "'lunch' is unknown"),
        (rows("AAAA"), rows("AAAA"), "single class of phase: A"),
        (rows("AABB"), "", "video01-phase.txt: the file is empty"),
        (rows(""), rows("AABB"), "the file is empty"),
        (rows("AABB"), {"1.jsonl": "\n"}, "the file is empty"),
        (rows("AABB"), {"1.jsonl": events([(0, "A", None)], 4)[:-9]}, "line 2: Invalid JSON"),
        (rows("AABB"), {"1.csv": "time,phase\n"}, "holds no labels"),
        (rows("AABB"), {}, "holds no label files"),
        (rows("AABB"), {"video02-phase.txt": rows("AABB")}, "no prediction for case 1; it has 2"),
        (rows("AABB"), {"1.txt": rows("AABB"), "video01.txt": rows("AABB")}, "case 1 is labelled twice"),
        (rows("AABB"), "0\tA\n25\tA\n25\tB\n", "labelled both 'A' and 'B'"),
        (rows("AABB"), "0\tA\tB\n", "more columns"),
        (rows("AABB"), "0\tA\n25\tA\noops\n75\tB\n", "line 3, 'oops'"),
    ],
)
def test_what_cannot_be_scored_is_a_message_and_never_a_number(tmp_path, truth, predicted, message):
    with pytest.raises(ScrubinError, match=message):
        score(tmp_path, truth, predicted)


def test_the_command_prints_json_and_saves_a_page_but_spares_its_inputs(tmp_path):
    app = Typer()
    app.command()(phases)
    truth, predicted = map(str, write(tmp_path, rows("AABB"), rows("ABBB")))
    result = CliRunner().invoke(app, [truth, predicted, "--json", "--out", str(tmp_path / "a.html")])
    assert json.loads(result.stdout)["accuracy"] == 75
    assert "truth above, prediction below" in (tmp_path / "a.html").read_text()
    assert "among the inputs" in str(CliRunner().invoke(app, [truth, predicted, "--out", f"{truth}/a.csv"]).exception)


def test_scoring_imports_nothing_heavy(tmp_path):
    script = (
        "import sys, scrubin.evaluation.report_writers; from scrubin.evaluation.phases import evaluate_phases;"
        "evaluate_phases(*sys.argv[1:]); print(*sys.modules)"
    )
    folders = write(tmp_path, rows("01"), rows(["preparation"] * 2))
    imported = subprocess.check_output([sys.executable, "-c", script, *folders], text=True).split()
    assert not {"torch", "scipy", "sklearn", "matplotlib", "pandas", "openpyxl"} & set(imported)


def test_a_case_named_like_a_training_case_is_scored_and_flagged(tmp_path):
    pack = Pack.open("cholecystectomy")
    states = [(0, "preparation", None), (4, "calot_triangle_dissection", None)]
    truth = "start,end,phase\n0,{0},preparation\n{0},8,calot_triangle_dissection\n"
    predicted = events(states, 8, pack=pack.about.name, pack_hash=pack.hash)
    alone = score(tmp_path, {"68.csv": truth.format(4)}, {"68.jsonl": predicted})
    assert (alone.scores["accuracy"], alone.scores["leaks"], alone.notes[0][:4]) == (100, True, "LEAK")
    assert "training" in alone.title
    mixed = score(tmp_path, {"18.csv": truth.format(2)}, {"18.jsonl": predicted})
    assert (mixed.scores["accuracy"], mixed.scores["cases"], mixed.scores["leaks"]) == (87.5, 2, True)
    assert "trained on cases named 68." in mixed.notes[0]
    assert mixed.table("Phases").cell("Accuracy", "Without training names").value == 75
    assert "training: 68." in mixed.table("Phases").note


def test_another_models_predictions_of_a_packs_training_cases_are_not_flagged(tmp_path):
    truth = {"video68-phase.txt": rows("0011"), "video05-phase.txt": rows("0111")}
    scores = score(tmp_path, truth, dict.fromkeys(truth, rows("0011")), pack="cholecystectomy").scores
    assert (scores["accuracy"], scores["cases"], scores["leaks"], scores["left_out"]) == (87.5, 2, False, [])


@pytest.mark.parametrize("suffix", [".json", ".csv", ".tex", ".md", ".html"])
def test_every_format_says_which_cases_are_left_out(tmp_path, suffix):
    truth = {"1-phase.txt": rows("AABB"), "2-phase.txt": rows("AABB")}
    report = score(tmp_path, truth, {"1-phase.txt": rows("AABB")}, partial=True)
    save_report(replace(report, plots=[]), path := tmp_path / f"report{suffix}")
    assert report.scores["left_out"] == ["2"]
    assert any("LEFT OUT: 1 of" in line for line in path.read_text().splitlines() if not line.startswith("%"))


def test_a_case_without_steps_is_named_as_left_out_of_their_score(tmp_path):
    truth = {"a.csv": "start,end,phase,step\n0,2,A,x\n2,4,B,y\n", "b.csv": "start,end,phase\n0,2,A\n2,4,B\n"}
    scores = score(tmp_path, truth, truth).scores
    assert (scores["left_out"], scores["steps"]["left_out"]) == ([], ["b"])


def test_events_can_say_that_their_pack_was_trained_on_the_case_until_it_is_renamed(tmp_path):
    predicted = events([(0, "A", None), (2, "B", None)], 4, case="video01", trained_on_case=True)
    report = score(
        tmp_path,
        {"1-phase.txt": rows("AABB"), "2-phase.txt": rows("ABBB")},
        dict.fromkeys(("1.jsonl", "2.jsonl"), predicted),
    )
    assert (report.scores["accuracy"], report.scores["cases"]) == (87.5, 2)
    assert "trained on cases named 1." in report.notes[0]


def test_cases_are_paired_whatever_their_capitals(tmp_path):
    assert score(tmp_path, {"Ana-phase.txt": rows("AABB")}, {"ANA.txt": rows("ABBB")}).scores["accuracy"] == 75


def test_one_prediction_does_not_stand_for_two_cases_that_differ_in_their_capitals(tmp_path):
    truth = {"all.csv": "case,time,phase\nA,0,x\nA,1,y\na,0,y\na,1,x\n"}
    with pytest.raises(ScrubinError, match="no prediction for case a;"):
        score(tmp_path, truth, {"A.csv": "time,phase\n0,x\n1,y\n"})


@pytest.mark.parametrize("truth", ["127", ["preparation", "Calot", "gallbladder_retraction"]])
def test_a_pack_does_not_hide_labels_that_are_numbered_from_1_or_spelt_otherwise(tmp_path, truth):
    predicted = rows(["preparation", "calot_triangle_dissection", "gallbladder_retraction"])
    with pytest.raises(ScrubinError, match=r"'(7|Calot)' is unknown to the pack"):
        score(tmp_path, rows(truth), predicted, pack="cholecystectomy")


@pytest.mark.parametrize(("pack", "doubts_spelling"), [(None, True), ("cholecystectomy", False)])
def test_spelling_is_doubted_only_for_a_label_that_nothing_else_knows(tmp_path, pack, doubts_spelling):
    (truth := tmp_path / "a-truth.csv").write_text("start,end,phase\n0,5,preparation\n5,9,clipping_cutting\n")
    (said := tmp_path / "a-pred.csv").write_text("start,end,phase\n0,9,preparation\n")
    [note] = [each for each in evaluate_phases(truth, said, pack=pack).notes if each.startswith("Never")]
    assert ("spelling" in note) == doubts_spelling
