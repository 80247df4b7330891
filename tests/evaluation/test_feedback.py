import csv
from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from scipy.stats import mannwhitneyu, spearmanr
from sklearn.metrics import cohen_kappa_score
from support.judging import by_last_digit, summary, table, write_events
from support.language import Scripted

from scrubin import ScrubinError
from scrubin.evaluation.feedback.agreement import evaluate_agreement, quadratic_kappa, spearman
from scrubin.evaluation.feedback.lines import Line, read_lines, write_lines
from scrubin.evaluation.feedback.run import evaluate_feedback
from scrubin.evaluation.feedback.sheet import write_rating_sheet
from scrubin.evaluation.feedback.wording import overlap, words_of
from scrubin.evaluation.judging.judge import Pair
from scrubin.evaluation.report_writers import as_html, as_json
from scrubin.events import Advice, Evidence, Feedback

HEADER = "case,task,reference,generated: plain,generated: gated"
FREE = "Measures that need no judge"


@pytest.fixture
def gated(tmp_path):
    """The gate keeps only the easy lines, on which it is no better than the baseline."""
    rows = [[case, "easy", f"line {case}", "say 4", "also 4"] for case in "abcd"]
    rows += [[case, "hard", f"other {case}", "say 2", ""] for case in "abcd"]
    return table(tmp_path / "lines.csv", HEADER, rows)


def test_word_errors_and_rouge_by_hand():
    found = overlap(Pair("Don\u2019t cut the véin.", "cut the VÉIN, now, don't"))
    assert found == {"WER": 3 / 4, "ROUGE-1 recall": 1, "ROUGE-L recall": 3 / 4}
    assert overlap(Pair("Cut.", "..."))["WER"] == 1


@given(st.text("ab, ", max_size=20), st.text("ab, ", max_size=20))
def test_rouge_is_that_of_the_reference_implementation(reference, generated):
    pair = Pair(f"a {reference}", generated)
    theirs = RougeScorer(["rouge1", "rougeL"], tokenizer=SimpleNamespace(tokenize=words_of)).score(*pair)
    assert [overlap(pair)[f"ROUGE-{kind} recall"] for kind in "1L"] == [each.recall for each in theirs.values()]


def test_an_empty_cell_as_r_or_pandas_writes_it_is_silence(tmp_path):
    rows = [["Ana", "NA", "Cut.", "NA"], ["ana", 3, "Cut.", "nan"], ["ben", 4, "Cut.", "Cut."]]
    lines = read_lines(table(tmp_path / "t.csv", "case,time,reference,generated", rows))
    assert [(each.case, each.time, each.said["generated"]) for each in lines] == [
        ("Ana", None, ""),
        ("Ana", 3, ""),
        ("ben", 4, "Cut."),
    ]


@given(st.lists(st.text("ab \"',;=:)é\t", min_size=1, max_size=8), min_size=2, max_size=2))
def test_a_saved_table_reads_back_as_it_was(tmp_path_factory, texts):
    reference, generated = (" ".join(f"{text} x".split()) for text in texts)
    lines = [Line("a", reference, {"ours (v2)": generated, "theirs": ""}, 1.5, task="t")]
    write_lines(path := tmp_path_factory.mktemp("lines") / "t.csv", lines)
    assert read_lines(path) == lines


def test_a_condition_is_named_by_the_rest_of_its_heading(tmp_path):
    path = table(tmp_path / "t.csv", "case,reference,Generated (ours),generated_b,generated", [[*"axxxx"]])
    assert list(read_lines(path)[0].said) == ["ours", "b", "generated"]


def test_a_gated_condition_is_compared_on_the_same_rows(gated):
    report = evaluate_feedback(gated, judge=by_last_digit())
    own, against = report.table("Fidelity"), report.table("Fidelity against the baseline")
    assert [own.cell(name, "Mean").value for name in ("plain", "gated")] == [3, 4]
    assert own.cell("plain", "3 or more").value == own.cell("plain", "4 or more").value == 0.5
    assert [against.cell("gated", column) for column in ("Lines", "Coverage", "Baseline", "Mean")] == [4, 0.5, 4, 4]
    assert against.cell("gated", "Gain").value == 0


def test_the_rank_tests_and_effects(tmp_path):
    base, better = [1, 2, 2, 3, 2, 3, 3, 4] * 3, [2, 3, 3, 3, 4, 4, 3, 5] * 3
    rows = [
        [row % 6, row % 8 // 4, f"r{row}", f"a {a}", f"b {b}"]
        for row, (a, b) in enumerate(zip(base, better, strict=True))
    ]
    against = evaluate_feedback(table(tmp_path / "t.csv", HEADER, rows), judge=by_last_digit()).tables[1]
    u, p = mannwhitneyu(better, base)
    assert against.cell("gated", "Mann-Whitney p").value == pytest.approx(p)
    assert against.cell("gated", "A12") == pytest.approx(u / 24**2)
    assert against.cell("gated", "van Elteren p").value < p  # The strata explain part of the spread.
    assert against.cell("gated", "Gain").mark == "**"


def test_a_reply_that_cannot_be_parsed_is_missing(tmp_path):
    path = table(tmp_path / "t.csv", "case,reference,generated", [["a", "x", "say 5"], ["b", "x", "say what"]])
    fidelity = evaluate_feedback(path, judge=by_last_digit()).table("Fidelity")
    assert (fidelity.cell("generated", "Missing"), fidelity.cell("generated", "Mean").value) == (1, 5)


def test_a_refused_judge_leaves_only_what_needs_none(gated):
    model = Scripted(lambda *_: "5")
    report = evaluate_feedback(gated, judge=model)
    assert "is refused" in report.scores["refusal"]
    assert not [each.title for each in report.tables if each.title.startswith("Fidelity")]
    assert report.table(FREE).rows == evaluate_feedback(gated).table(FREE).rows
    assert not [question for _, question in model.asked if "line a" in question.text]


def test_the_report_records_its_judge_prompt_and_seed(gated):
    text = as_json(report := evaluate_feedback(gated, judge=by_last_digit(), seed=7))
    assert (report.provenance.models, report.provenance.seed) == ({"judge": "scripted"}, 7)
    assert "Answer with the digit alone" in text
    assert "Fidelity" in as_html(report)


def test_a_lost_negation_is_found_without_a_judge(tmp_path):
    rows = [
        ["a", "Don't buzz the vein.", "Coagulate the vein."],
        ["b", "Don't buzz the vein.", "Avoid cauterizing the vein."],
        ["c", "Don't buzz the vein.", "Retract the bladder."],
        ["d", "Nice weather.", "Coagulate the vein."],
    ]
    free = evaluate_feedback(table(tmp_path / "t.csv", "case,reference,generated", rows), ontology="robotic-urology")
    shares = [free.table(FREE).cell("generated", column).value for column in ("Same advice", "Flipped")]
    assert shares == pytest.approx([1 / 3, 1 / 3])


def test_live_advice_is_matched_by_time(tmp_path):
    def advice(end, text):
        facts = {"triplet": Advice(action="cut", polarity="do"), "evidence": Evidence(source="learned", start=0, end=1)}
        return Feedback(start=end - 1, end=end, text=text, confidence=1, **facts)

    path = table(tmp_path / "t.csv", "case,time,reference", [["a", time, f"line {time}"] for time in (10, 13, 50)])
    events = write_events(tmp_path / "coach" / "a.jsonl", [advice(12, "near"), advice(30, "far"), summary(60)])
    report = evaluate_feedback(path, events, table=tmp_path / "kept.csv")
    assert [line.said for line in read_lines(tmp_path / "kept.csv")] == [{"coach": text} for text in ("", "near", "")]
    assert report.table("Advice given live").rows == [["coach", 2, 1, 1]]
    assert report.provenance.pack_hashes == {"coach": "feed"}
    with pytest.raises(ScrubinError, match="lengths differ"):
        evaluate_feedback(path, write_events(tmp_path / "short" / "a.jsonl", [summary(20)]))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("case,reference,generated\n", "no row"),
        ("case,reference\na,Cut.\n", "add a column `generated`"),
        ("case,reference,generated\na,Cut.,\n", "every generated text is empty"),
        ("case,reference,generated\na,,Cut.\n", "line 2: `reference` is empty"),
        ("reference,generated\nCut.,Cut.\n", "`case`"),
        (f"case,reference,generated\na,Cut.,{'x' * 3000}\n", "more than 2000"),
    ],
    ids=range(7),
)
def test_a_bad_table_is_refused(tmp_path, text, cause):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(ScrubinError, match=cause):
        evaluate_feedback(tmp_path / "t.csv")


def test_bad_options_are_refused(gated):
    for options, cause in (
        ({"baseline": "other"}, "unknown"),
        ({"table": gated}, "not over"),
        ({"writer": "m"}, "--pack"),
        ({"frames": 3}, "need --writer"),
        ({"tolerance": float("nan")}, "--tolerance"),
    ):
        with pytest.raises(ScrubinError, match=cause):
            evaluate_feedback(gated, **options)


@given(st.lists(st.tuples(st.integers(1, 5), st.integers(1, 5)), min_size=3, max_size=12))
def test_kappa_and_rho_are_the_libraries(pairs):
    a, b = np.array(pairs, float).T
    assume(np.ptp(a) and np.ptp(b))
    assert quadratic_kappa(a, b) == pytest.approx(cohen_kappa_score(a, b, weights="quadratic", labels=range(1, 6)))
    assert spearman(a, b) == pytest.approx(spearmanr(a, b).statistic)


@pytest.fixture
def skewed(tmp_path):
    levels = [2] * 40 + [1, 3, 4, 5] * 3
    rows = [
        [f"case-{row % 7}x", "t", f"=line {row}", f"one {level}", f"two {level}"] for row, level in enumerate(levels)
    ]
    return table(tmp_path / "lines.csv", HEADER, rows)


def filled(sheet, name, rate):
    """As a spreadsheet saves it again, with semicolons and in another order."""
    rows = [row for row in csv.reader(sheet.open(encoding="utf-8-sig")) if len(row) == 4]
    with (path := sheet.with_name(name)).open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, delimiter=";").writerows(
            [rows[0], *([*row[:3], rate(int(row[2][-1]))] for row in rows[:0:-1])]
        )
    return path


def test_the_sheet_is_blind_and_stratified(skewed, tmp_path):
    sheet = tmp_path / "sheet.csv"
    assert write_rating_sheet(skewed, sheet, judge=by_last_digit(), size=20) == 20
    text = sheet.read_text(encoding="utf-8-sig")
    rows = [row for row in csv.reader(text.splitlines()) if len(row) == 4][1:]
    assert Counter(row[2][-1] for row in rows) == dict.fromkeys("12345", 4)
    assert {row[2][:3] for row in rows} == {"one", "two"}
    assert not any(word in text for word in ("plain", "gated", "case-", ",="))
    assert {row[3] for row in rows} == {""}
    with pytest.raises(ScrubinError, match="exists already"):
        write_rating_sheet(skewed, sheet)


def test_sheets_come_back_as_agreement(skewed, tmp_path):
    write_rating_sheet(skewed, sheet := tmp_path / "sheet.csv", judge=by_last_digit(), size=10)
    sheets = [
        filled(sheet, "same.csv", lambda level: f"{level},0"),
        filled(sheet, "harsh.csv", lambda n: max(n - 1, 1)),
    ]
    found = evaluate_agreement(skewed, sheets, judge=by_last_digit()).table("Agreement")
    assert [cell.value for cell in found.rows[1][2:]] == pytest.approx([1, 1, 1])
    kappa = found.cell("the judge and harsh.csv", "Quadratic kappa")
    assert kappa.low < kappa.value == pytest.approx(0.8)
    assert found.cell("the judge and the raters' mean", "Exact agreement").value == pytest.approx(0.2)
    refused = evaluate_agreement(skewed, sheets, judge=Scripted(lambda *_: "3")).table("Agreement")
    assert [row[0] for row in refused.rows] == ["same.csv and harsh.csv"]


@pytest.mark.parametrize(("rating", "cause"), [(3, "single level"), (6, "not a whole number"), ("", "no row has")])
def test_a_bad_sheet_is_refused(skewed, tmp_path, rating, cause):
    write_rating_sheet(skewed, sheet := tmp_path / "sheet.csv", judge=by_last_digit())
    with pytest.raises(ScrubinError, match=cause):
        evaluate_agreement(skewed, [filled(sheet, "one.csv", lambda _: rating)], judge=by_last_digit())


def test_a_sheet_of_another_table_is_refused(skewed, tmp_path):
    sheet = table(tmp_path / "sheet.csv", "item,rating", [["p123", 3]])
    with pytest.raises(ScrubinError, match="'p123' is unknown"):
        evaluate_agreement(skewed, [sheet], judge=by_last_digit())
