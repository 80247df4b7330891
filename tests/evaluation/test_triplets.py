from dataclasses import replace

import numpy as np
import pytest
from ivtmetrics import Recognition
from PIL import Image
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score
from support.judging import summary, table, write_events

from scrubin import ScrubinError
from scrubin.coaching.learned.adviser import NOTHING
from scrubin.coaching.learned.clips import Clips
from scrubin.corpus.formats.moments import read_table
from scrubin.corpus.labels import Names
from scrubin.evaluation.bootstrap import bootstrap
from scrubin.evaluation.report_writers import as_csv, as_html, as_json, as_latex, as_markdown
from scrubin.evaluation.statistics import delong
from scrubin.evaluation.triplets.folds import check_no_copies, split
from scrubin.evaluation.triplets.inputs import rungs
from scrubin.evaluation.triplets.ladder import Fold, as_induced, cross_validated
from scrubin.evaluation.triplets.metrics import Scored, pooled_auc
from scrubin.evaluation.triplets.moments import Moment, moments_of
from scrubin.evaluation.triplets.predicted import evaluate_triplet_predictions
from scrubin.evaluation.triplets.run import evaluate_triplets
from scrubin.evaluation.triplets.slots import AnyNames
from scrubin.evaluation.triplets.tables import Ladders
from scrubin.events import Gap, Observation, Triplet
from scrubin.mining.ontology import Ontology
from scrubin.mining.reader import Reader
from scrubin.mining.remarks import Remark, write_remarks
from scrubin.pack import Pack

LABELS, CHANCES = "case,time,instrument,action,target", "case,time,instrument,action,target,confidence"


def embed(texts):
    return np.array([np.random.default_rng(list(text.encode())).normal(size=16) / 4 for text in texts]).reshape(-1, 16)


def ladder(tmp_path, moments, features, **options):
    np.save(tmp_path / "own.npy", features)
    return evaluate_triplets(moments, encoders=[str(tmp_path / "own.npy")], embed=embed, **options)


def column(report, title, name):
    table = report.table(title)
    return [row[table.columns.index(name)].value for row in table.rows]


def test_shuffled_folds_leak_and_say_so(tmp_path):
    """The features tell only which case it is, and a case's label is arbitrary."""
    moments = [Moment(str(row // 5), row, ((f"tool{row // 5 % 2}", None, None),)) for row in range(60)]
    features = np.eye(12)[np.arange(60) // 5]
    honest, leaky = (ladder(tmp_path, moments, features, folds=3, shuffled=each) for each in (False, True))
    assert column(honest, "Pooled AUC", "Instrument")[0] < 0.7 < 0.95 < column(leaky, "Pooled AUC", "Instrument")[0]
    assert "LEAKS" in leaky.protocol
    assert (honest.scores["leaks"], leaky.scores["leaks"]) == (False, True)
    assert sorted(case for fold in honest.scores["folds"] for case in fold) == sorted(map(str, range(12)))


def test_each_rung_adds_what_it_knows(tmp_path):
    rng = np.random.default_rng(0)
    moments = [
        Moment(str(row % 3), row, ((f"i{a}", f"a{b}", f"t{c}"),), procedure=f"kind {b}", task=f"task {c}")
        for row, (a, b, c) in enumerate(rng.integers(2, size=(90, 3)))
    ]
    features = np.array([[each.triplets[0][0] == "i1", 0] for each in moments]) + rng.normal(0, 0.1, (90, 2))
    report = ladder(tmp_path, moments, features, folds=2)
    found = [column(report, "AUC", slot) for slot in ("Instrument", "Action", "Target")]
    assert (np.array(found) > 0.9).tolist() == [[True] * 3, [False, True, True], [False, False, True]]
    assert [row[2].mark for row in report.table("AUC").rows] == ["", "**", ""]
    assert "There is no rung '+ motion'" in " ".join(report.notes)
    assert as_html(report).count("data:image") == 2


def test_only_the_last_rung_sees_motion():
    moments = [Moment("a", time, procedure=f"p{time}") for time in range(2)]
    clips = Clips.of(**{name: np.ones((2, 3)) for name in ("video", "task", "observed", "motion", "tracks")})
    widths = [
        [each.flat(name).shape[1] for name in ("task", "motion", "observed")]
        for each in rungs(moments, clips, embed).values()
    ]
    assert widths == [[0, 0, 0], [16, 0, 0], [19, 0, 0], [19, 3, 0]]


def test_nothing_is_fitted_on_the_rows_that_are_scored():
    moments = [Moment(str(row // 10), row, ((f"i{row % 2}", None, None),)) for row in range(30)]
    features, test = np.random.default_rng(0).normal(size=(30, 4)), np.arange(20, 30)
    before = cross_validated([Fold(moments, test)], Clips.of(video=features), "default", 0)["instrument"]
    features[21:] *= 1000
    moments[21:] = [replace(each, triplets=(("new", None, None),)) for each in moments[21:]]
    after = cross_validated([Fold(moments, test)], Clips.of(video=features), "default", 0)["instrument"]
    assert after.chances[20] == pytest.approx([*before.chances[20], 0])


def test_an_induced_ontology_knows_only_the_training_side():
    moments = [Moment("a", 0, text="Cut the vein."), Moment("a", 20), Moment("b", 0, text="Cut the bladder.")]
    first, silent, scored = as_induced(moments, np.array([2]), embed)
    assert (first.triplets, silent.triplets, scored.triplets) == (((None, "cut", "vein"),), (), ((None, "cut", None),))


def test_silence_is_a_class_and_every_head_predicts_on_every_clip(tmp_path):
    lines = [(25, "Cut the vein."), (55, "Use the hook."), (79, "We are nearly done.")]
    reader = Reader(Ontology.open("cholecystectomy"))
    remarks = [Remark(text=text, triplets=reader(text), case=case, start=at) for case in "ab" for at, text in lines]
    write_remarks(tmp_path / "mined.jsonl", remarks)
    moments = moments_of(tmp_path / "mined.jsonl", AnyNames())
    assert [each.time for each in moments if each.case == "a" and not each.triplets] == [5, 15, 35, 45, 65, 75]
    folds = [Fold(moments, rows) for rows in split(moments, 2, False, 0)[0]]
    heads = cross_validated(folds, Clips.of(video=np.random.default_rng(0).normal(size=(16, 3))), "default", 0)
    assert heads["action"].classes == ["(none)", NOTHING, "cut"]
    assert all(np.allclose(scored.chances.sum(axis=1), 1) for scored in heads.values())


def test_folds_are_stratified():
    moments = [
        Moment(str(case), time, (("rare" if case < 5 else "usual", None, None),))
        for case in range(20)
        for time in range(3)
    ]
    folds, _ = split(moments, 5, False, 0)
    assert [sum(moments[row].triplets[0][0] == "rare" for row in rows) for rows in folds] == [3] * 5


def test_a_class_that_a_fold_lacks_is_left_out_and_named():
    truth = np.eye(3, dtype=bool)[[0, 1, 2, 0, 1, 0]]
    perfect = {"action": Scored(["cut", "hold", "tie"], truth, truth * 1.0, np.array(list("aaabbb")))}
    tables = {
        each.title: each for each in Ladders({"e": {"vision": perfect}}, np.arange(6).reshape(2, 3), 1, 0).tables()
    }
    assert {tables[title].rows[0][1].value for title in ("AUC", "Precision", "Recall", "F1", "mAP")} == {1}
    assert tables["Classes"].rows[2] == ["action: tie", 1, "2"]


def noisy(rng, truth, cases, noise):
    return Scored("abc", truth, (truth + rng.normal(0, noise, truth.shape)).round(1), cases)


def test_decisions_are_scikit_learns_on_the_classes_that_have_rows():
    rng = np.random.default_rng(0)
    truth, chosen = rng.choice([0, 1, 2], 60), rng.choice([-1, 0, 1, 3], 60)
    scored = Scored("abcd", np.equal.outer(truth, range(4)), np.equal.outer(chosen, range(4)) / 2, np.zeros(60))
    expected = precision_recall_fscore_support(truth, chosen, labels=[0, 1, 2], zero_division=0)[:3]
    assert scored.decisions()[:, :3] == pytest.approx(np.array(expected))
    assert np.isnan(scored.decisions()[:, 3]).all()


def test_rungs_are_tested_by_delong_stouffer_and_holm():
    rng, cases = np.random.default_rng(0), np.arange(90).astype(str)
    truth = np.eye(3, dtype=bool)[[0] * 50 + [1] * 25 + [2] * 15]
    lower, upper = noisy(rng, truth, cases, 1.5), noisy(rng, truth, cases, 0.8)
    results = {"e": {"vision": {"action": lower, "target": lower}, "+ task": {"action": upper, "target": lower}}}
    steps = list(Ladders(results, [np.arange(90)], 10, 0).tables())[2]
    zs = [delong(truth[:, at], upper.chances[:, at], lower.chances[:, at]).z for at in range(3)]
    _, _, z, p, adjusted = steps.rows[0]
    assert z == pytest.approx(np.dot(zs, [50, 25, 15]) / np.sqrt(50**2 + 25**2 + 15**2))
    assert adjusted.value == pytest.approx(2 * p.value)


def test_the_quick_interval_is_the_plain_bootstrap_over_cases():
    rng, cases = np.random.default_rng(1), np.repeat(list("abcde"), 12)
    scored = noisy(rng, np.eye(3, dtype=bool)[np.arange(60) % 3], cases, 1)

    def wins(rows):
        columns = zip(scored.truth[rows].T, scored.chances[rows].T, strict=True)
        return np.mean([np.sign(np.subtract.outer(each[own], each[~own])).mean() / 2 + 0.5 for own, each in columns])

    quick, plain = pooled_auc(scored, 1, seed=3), bootstrap(cases, wins, seed=3)
    assert quick.value == pytest.approx(roc_auc_score(scored.truth, scored.chances))
    assert (quick.low, quick.high) == pytest.approx((plain.low, plain.high))


def test_map_is_that_of_ivtmetrics(tmp_path):
    rng, moments, rows = np.random.default_rng(0), [], []
    with np.errstate():  # It changes NumPy's settings for good.
        theirs = Recognition(100)
    slots = [(f"i{i}", f"v{v}", f"t{t}") for _, i, v, t, *_ in theirs.bank]
    for case in "ab":
        truth = (rng.random((20, 100)) < 0.04) | np.tile(np.eye(20, dtype=bool), 5)  # Each class in each case.
        chances = (0.3 * truth + 0.7 * rng.random(truth.shape)).round(4)
        theirs.update(truth.astype(int), chances)
        theirs.video_end()
        moments += [
            Moment(case, time, tuple(slots[at] for at in np.flatnonzero(own))) for time, own in enumerate(truth)
        ]
        rows += [[case, time, *slots[at], chance] for (time, at), chance in np.ndenumerate(chances)]
    ours = evaluate_triplet_predictions(moments, table(tmp_path / "p.csv", CHANCES, rows)).table("mAP")
    for row, part in zip(ours.rows, ("i", "v", "t", "iv", "it", "ivt"), strict=True):
        assert row[2].value == pytest.approx(theirs.compute_video_AP(part)["mAP"])
        assert row[3] == pytest.approx(theirs.compute_global_AP(part)["mAP"])


def seen(second, instrument):
    triplets = [Triplet(instrument=instrument, action=None, target=None, confidence=0.75)]
    return Observation(start=second, end=second + 1, view="inside", triplets=triplets)


def test_labels_at_25_fps_meet_events_at_1_fps_by_time(tmp_path):
    tools = ["hook", "grasper", "hook", "grasper"]
    labels = table(
        tmp_path / "l.csv", LABELS, [["VID01", frame / 25, tools[frame // 25].title(), "", ""] for frame in range(100)]
    )
    events = [*(seen(second, tools[second]) for second in range(3)), Gap(start=3, end=4, reason="lost"), summary(4)]
    report = evaluate_triplet_predictions(labels, write_events(tmp_path / "events" / "video01.jsonl", events))
    slot = report.table("Each slot")
    assert [slot.cell("Instrument", each).value for each in ("Precision", "Recall")] == [1, 0.75]
    assert slot.cell("Instrument", "ECE") == pytest.approx(0.75 * 0.25)
    assert (report.provenance.pack_hashes, report.provenance.models) == ({"events": "feed"}, {"events encoder": "e@1"})


def test_a_pack_is_not_scored_on_its_training_cases(tmp_path):
    labels = table(tmp_path / "l.csv", LABELS, [[68, 0, "hook", "", ""]])
    events = [seen(0, "hook"), summary(1, pack="cholecystectomy", pack_hash=Pack.open("cholecystectomy").hash)]
    with pytest.raises(ScrubinError, match="case 68 is on both sides"):
        evaluate_triplet_predictions(labels, write_events(tmp_path / "events" / "VID68.jsonl", events))


def test_events_can_say_that_their_own_pack_was_trained_on_the_case(tmp_path):
    events = [seen(0, "hook"), summary(1, case="video03", trained_on_case=True)]
    with pytest.raises(ScrubinError, match="case 3 is on both sides of the split: the pack own"):
        evaluate_triplet_predictions([Moment("3", 0)], write_events(tmp_path / "events" / "video03.jsonl", events))


def test_a_slot_that_is_never_labelled_is_not_scored(tmp_path):
    labels = table(tmp_path / "l.csv", "case,time,instrument", [["Ana", 0, "hook"], ["Ana", 1, ""]])
    rows = [["ANA", 0, "hook", "cut", "duct", "90%"], ["ANA", 1, "hook", "cut", "duct", "0,2"]]
    report = evaluate_triplet_predictions(labels, table(tmp_path / "p.csv", CHANCES, rows), fewest=1)
    assert [[row[0] for row in each.rows] for each in report.tables] == [["Instrument"]] * 2
    assert report.table("Each slot").cell("Instrument", "ECE") == pytest.approx(0.1)


def test_a_packs_aliases_join_the_two_sides_and_a_stray_name_is_refused(tmp_path):
    rows = [["a", 0, "specimen_bag", "", "", 1], ["a", 1, "hook", "", "", 1]]
    predicted = table(tmp_path / "p.csv", CHANCES, rows)
    labels = table(tmp_path / "l.csv", "case,time,instrument", [["a", 0, "SpecimenBag"], ["a", 1, "Hook"]])
    assert evaluate_triplet_predictions(labels, predicted, pack="cholecystectomy").tables[1].rows[0][3] == 1
    table(labels, "case,time,instrument", [["a", 0, "spoon"], ["a", 1, "hook"]])
    with pytest.raises(ScrubinError, match="'spoon' is unknown to the pack"):
        evaluate_triplet_predictions(labels, predicted, pack="cholecystectomy")


def test_two_cases_may_share_a_redacted_frame_but_no_other(tmp_path):
    moments = [Moment(case, 0, image=tmp_path / f"{case}.png") for case in "ab"]
    for each in moments:
        Image.new("RGB", (64, 64)).save(each.image)
    check_no_copies(moments)
    for each in moments:
        Image.linear_gradient("L").save(each.image)
    with pytest.raises(ScrubinError, match="cases a and b both have"):
        check_no_copies(moments)


def test_an_endless_gap_is_refused(tmp_path):
    events = write_events(tmp_path / "events" / "a.jsonl", [Gap(start=0, end=1e15, reason="lost")])
    with pytest.raises(ScrubinError, match="24 hours"):
        evaluate_triplet_predictions([Moment("a", 0)], events)


GOOD = [["a", 0, "hook", "", "", 1], ["a", 1, "grasper", "", "", 1]]


@pytest.mark.parametrize(
    ("labels", "chances", "cause"),
    [
        ([*GOOD, ["a", 2, "hook", "", "", 1]], GOOD, "lengths differ: case a has a label at 2 s"),
        ([GOOD[0], ["a", 1, "grsaper", "", "", 1]], GOOD, "'grsaper' is unknown"),
        ([*GOOD, ["b", 0, "hook", "", "", 1]], GOOD, "nothing for case b; it has a"),
        (GOOD[:1], GOOD, "single class"),
        ([], GOOD, "empty"),
        (GOOD, [], "empty"),
        (GOOD, [["a", 0, "hook", "", "", 80]], "not from 0 to 1"),
        (GOOD, [["a", 0, "hook", "", "", "nan"]], "not from 0 to 1"),
    ],
)
def test_bad_predictions_are_refused(tmp_path, labels, chances, cause):
    with pytest.raises(ScrubinError, match=cause):
        evaluate_triplet_predictions(
            table(tmp_path / "l.csv", CHANCES, labels), table(tmp_path / "p.csv", CHANCES, chances)
        )


@pytest.mark.parametrize(
    ("rows", "count", "cause"),
    [
        (["a,0,hook,,", "b,0,grasper,,"], 3, "lengths differ: 3 rows of features for 2"),
        (["a,0,hook,,", "b,0,hook,,"], 2, "single class"),
        (["a,0,hook,,", "a,1,grasper,,"], 2, "a single case would be on both sides"),
        (["ana,0,hook,,", "Ana,1,grasper,,"], 2, "a single case would be on both sides"),
        (["a,0,hook,1,", "a,1,grasper,2,"], 2, "case a is on both sides"),
        (["a,0,hook,1,", "b,1,grasper,,"], 2, "every row needs one"),
        (["a,0,hook,,own.npy", "b,1,grasper,,own.npy"], 2, "cases a and b both have"),
    ],
)
def test_a_bad_ladder_is_refused(tmp_path, rows, count, cause):
    (tmp_path / "l.csv").write_text("\n".join(["case,time,instrument,fold,video", *rows]))
    with pytest.raises(ScrubinError, match=cause):
        ladder(tmp_path, tmp_path / "l.csv", np.ones((count, 2)))


@pytest.mark.parametrize(
    "sheet",
    [
        "Case,Start,End,Instrument,Action,Target\na,0:00,0:02,Hook,Dissect,Gallbladder\na,0:01,0:03,Grasper,NA,\n",
        "case,start,end,triplets\na,0,2,hook/dissect/gallbladder\na,1,3,grasper\n",
    ],
)
def test_training_and_scoring_read_one_sheet_alike(tmp_path, sheet):
    (path := tmp_path / "l.csv").write_text(sheet)
    hook, grasper = ("hook", "dissect", "gallbladder"), ("grasper", None, None)
    expected = [(0, (hook,)), (1, (hook, grasper)), (2, (grasper,))]
    assert [(each.time, each.triplets) for each in moments_of(path, AnyNames())] == expected
    names = Names(Pack.open("cholecystectomy").about.procedure)
    assert [(each.time, each.activities) for each in read_table(path, names)] == expected


def test_predicted_stretches_hold_throughout(tmp_path):
    labels = table(tmp_path / "l.csv", "case,start,instrument", [["a", 1, "hook"], ["a", 3, "grasper"]])
    rows = [["a", 0, 2, "hook", 1], ["a", 2, 4, "grasper", 1]]
    report = evaluate_triplet_predictions(labels, table(tmp_path / "p.csv", "case,start,end,tool,confidence", rows))
    assert report.table("Each slot").cell("Instrument", "Recall").value == 1


def test_a_pack_that_predicts_no_triplet_is_not_scored(tmp_path):
    events = write_events(tmp_path / "events" / "a.jsonl", [Observation(start=0, end=1, view="inside"), summary(1)])
    with pytest.raises(ScrubinError, match="no triplet is predicted"):
        evaluate_triplet_predictions([Moment("a", 0, (("hook", None, None),))], events, pack="cholecystectomy")


def test_a_ladder_on_the_packs_own_cases_says_so_in_every_caption(tmp_path, monkeypatch):
    monkeypatch.setattr("scrubin.evaluation.triplets.run.Engine", lambda *_, **__: "not run on a matrix")
    moments = [Moment(case, time, ((f"i{time % 2}", None, None),)) for case in ("68", "new") for time in range(4)]
    report = ladder(tmp_path, moments, np.eye(8), pack="cholecystectomy", model="default")
    assert report.scores["leaks"]
    for write in (as_latex, as_markdown):
        assert write(report).count("THIS LEAKS") == len(report.tables)
    assert all("trained on 1 of these" in write(replace(report, plots=[])) for write in (as_csv, as_html, as_json))
