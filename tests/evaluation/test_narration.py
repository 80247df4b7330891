import pytest
from support import toy
from support.judging import crammer, summary, table, write_events
from support.language import Scripted
from support.media import flat, write_lossless

import scrubin
from scrubin import ScrubinError
from scrubin.evaluation.narration.run import OPPONENT, evaluate_narration
from scrubin.evaluation.stills import stills
from scrubin.evaluation.watched import watch_cases
from scrubin.events import Observation, State, Words
from scrubin.pack import Pack

FREE = "Measures that need no judge"
SAID = [[2, 4, "The hook dissects the gallbladder."], [22, 24, "The scissors divide the ureter."]]


def narrator(folder, *events, end=30):
    return write_events(folder / "a.jsonl", [*events, summary(end)])


def words(second, text):
    return Words(start=second, end=second + 1, text=text)


@pytest.fixture
def truth(tmp_path):
    return table(tmp_path / "truth" / "a.csv", "start,end,text", SAID).parent


def shared_words(asked):
    first, second = (len(set(asked[side].split()) & set(asked["Transcript"].split())) for side in "AB")
    return "A" if first >= second else "B"


def test_terms_repetition_pace_and_latency_by_hand(truth, tmp_path):
    early = [words(3, "The hook dissects"), words(4, "the liver.")]
    report = evaluate_narration(truth, narrator(tmp_path / "ours", *early, words(20, "The hook dissects.")))
    precision, recall, f1, repeated, pace, delay, p50, p99 = report.table(FREE).rows[0][1:]
    assert (precision.value, recall.value) == pytest.approx((100 * 2 / 5, 100 * 2 / 6))
    assert f1.value == pytest.approx(100 * 4 / 11)
    assert (repeated.value, pace.value) == (25, 60 * 8 / 15)
    assert (p50, p99) == (100, 300)
    assert 0.5 < delay < 1.5
    assert (report.provenance.pack_hashes, report.scores["judge"]) == ({"ours": "feed"}, None)


def test_the_tolerance_decides_whether_a_late_term_counts(truth, tmp_path):
    late = narrator(tmp_path / "late", words(8, "The gallbladder."))
    recalls = [
        evaluate_narration(truth, late, tolerance=each).table(FREE).cell("late", "Term recall %") for each in (3, 6)
    ]
    assert [each.value for each in recalls] == pytest.approx([0, 100 / 6])


def test_silence_has_no_precision_and_an_f1_of_zero(truth, tmp_path):
    row = evaluate_narration(truth, narrator(tmp_path / "mute")).table(FREE).rows[0]
    assert (row[1], row[2].value, row[3].value) == (None, 0, 0)


def test_ablations_and_the_phase_correct_subset(truth, tmp_path):
    state = State(start=0, end=1, phase="opening", step=None, confidence=1)
    ours = narrator(tmp_path / "ours", state, words(3, SAID[0][2]), words(23, "Smoke."))
    flat_one = narrator(tmp_path / "flat", words(3, "Smoke."), words(23, SAID[1][2]))
    phases = table(
        tmp_path / "phases" / "a.csv", "case,start,end,phase", [["a", 0, 15, "Opening"], ["a", 15, 30, "Closing"]]
    )
    report = evaluate_narration(truth, [ours, flat_one], phases=phases.parent, judge=crammer(shared_words))
    judged, free = report.table("Ablations"), report.table("Ablations without a judge")
    assert [(row[1], row[2].value) for row in judged.rows] == [(2, 50), (1, 100)]
    assert [free.cell(row[0], "Term F1 %").value for row in free.rows] == [0, 100]
    table(phases, "case,start,end,phase", [["a", 0, 30, "P1"]])
    with pytest.raises(ScrubinError, match="'opening' of ours is unknown"):
        evaluate_narration(truth, [ours, flat_one], phases=phases.parent)


def test_a_refused_judge_gives_no_win_rate(truth, tmp_path):
    systems = [narrator(tmp_path / name, words(3, name)) for name in ("one", "two")]
    report = evaluate_narration(truth, systems, judge=Scripted(lambda *_: "A"))
    assert "is refused" in report.scores["refusal"]
    assert [each.title for each in report.tables] == [FREE, "Ablations without a judge", "The judge's exam: preference"]


@pytest.fixture
def videos(tmp_path):
    (tmp_path / "videos").mkdir()
    return write_lossless(tmp_path / "videos" / "a.mkv", [flat(100 + second) for second in range(30)], fps=1).parent


def test_stills_come_from_their_spans(videos):
    found = stills(videos / "a.mkv", [(0, 8), (1, 3), (20, 21)], 4)
    assert [[image[0, 0, 0] - 100 for image in images] for images in found] == [[1, 3, 5, 7], [1, 2], [20]]
    with pytest.raises(ScrubinError, match="no frame from 40 to 50"):
        list(stills(videos / "a.mkv", [(40, 50)], 4))


def test_the_opponent_sees_frames_and_the_title_but_no_transcript(truth, videos, tmp_path):
    def caption(prompt, question):
        return {"caption": "A liver."} if question.images[0][0, 0, 0] < 110 else None

    opponent, ours = Scripted(caption), narrator(tmp_path / "ours", words(3, SAID[0][2]))
    options = {"videos": videos, "title": "A title", "frames": 2}
    report = evaluate_narration(truth, ours, opponent=opponent, judge=crammer(shared_words), **options)
    assert [(question.text, len(question.images)) for _, question in opponent.asked] == [("Title: A title", 2)] * 2
    assert report.table("Against the offline captioner").cell("ours", "Win rate %").value == 100
    assert "1 clips have no usable caption" in report.notes[0]
    assert report.table(FREE).cell("ours", "Term recall %").value == 100
    assert report.provenance.models[OPPONENT] == "scripted"


def test_a_pack_is_scored_by_the_code_that_runs_live(toy_pack, tmp_path):
    video = write_lossless(tmp_path / "new.mkv", toy.operation(99), fps=1)
    live = list(scrubin.watch(video, toy_pack, title="Pegs"))
    assert any(event.type == "words" for event in live)
    cached = watch_cases(Pack.open(toy_pack), {"new": video}, {"new": "Pegs"})["new"]
    assert list(scrubin.read_events(cached))[:-1] == live[:-1]
    said = [[1, 3, "The tongs lift the peg."], [13, 15, "The probe pushes the peg."]]
    report = evaluate_narration(
        table(tmp_path / "new.csv", "start,end,text", said), toy_pack, videos=tmp_path, title="Pegs"
    )
    assert report.table(FREE).rows[0][2].value > 0
    assert report.provenance.pack_hashes == {toy_pack.name: Pack.open(toy_pack).hash}
    with pytest.raises(ScrubinError, match="case 3 is on both sides"):
        watch_cases(Pack.open(toy_pack), {"3": video}, {"3": None})


def test_bad_input_is_refused(truth, tmp_path):
    (tmp_path / "empty").mkdir()
    for system, cause in (
        (narrator(tmp_path / "short", end=10), "lengths differ for case a"),
        (write_events(tmp_path / "killed" / "a.jsonl", [Observation(start=0, end=1, view="blank")]), "lengths differ"),
        (write_events(tmp_path / "appended" / "a.jsonl", [summary(30), summary(30)]), "several runs"),
        (write_events(tmp_path / "stopped" / "a.jsonl", [summary(9, complete=False)]), "was stopped"),
        (write_events(tmp_path / "other" / "b.jsonl", [summary(30)]), "nothing for case a"),
        (write_events(tmp_path / "blank" / "a.jsonl", []), "is empty"),
        (tmp_path / "empty", "there is no"),
        ("cholecystectomy", "--videos"),
    ):
        with pytest.raises(ScrubinError, match=cause):
            evaluate_narration(truth, system)
