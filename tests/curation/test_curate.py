"""Curation from end to end, with a scripted text model."""

import json
import tomllib
from collections import Counter
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import narrated
from support.language import Scripted
from support.media import write_lossless

import scrubin
from scrubin.corpus.labels import Names, gather
from scrubin.corpus.splits import split_videos
from scrubin.corpus.store import Stretch
from scrubin.curation.drafting import draft_recipe, recipe_name
from scrubin.errors import Unavailable
from scrubin.glossary import Glossary
from scrubin.narration.terms import Terms
from scrubin.training.cases import read_cases
from scrubin.training.mentions import narrated_labels
from scrubin.training.recipe import Recipe

LINES = [
    (0, 3, "Thank you all for watching."),
    (4, 8, "We now insert the trocar through the umbilicus."),
    (12, 16, "We cut the cystic duct with the scissors."),
    (17, 20, "Bile leaks occur in about one percent of patients <script>alert(1)</script>."),
]


def reply(prompt, question):
    text = question.text.casefold()
    kind = "interaction" if "thank" in text else "explanation" if "percent" in text else "action"
    return {kind: 1.0, "A": 1.0}


def write_narration(folder, name, has_video=True):
    folder.mkdir(parents=True, exist_ok=True)
    shift = sum(name.encode()) / 10_000
    rows = "".join(f"{start + shift},{end},{text}\n" for start, end, text in LINES)
    (folder / f"{name}.csv").write_text(f"start,end,text\n{rows}")
    (folder / f"{name}.chapters.csv").write_text("start,end,text\n3,10,1st port\n10,22,Division\n")
    if has_video:
        noise = np.random.default_rng(sum(name.encode())).integers(0, 255, (22, 32, 32, 3), np.uint8)
        write_lossless(folder / f"{name}.mkv", list(noise), 1)


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture
def videos(tmp_path):
    for name in "abcd":
        write_narration(tmp_path / "videos" / "cholecystectomy", name)
    return tmp_path / "videos"


def test_a_folder_becomes_a_corpus_that_can_be_trained_on(videos, tmp_path):
    result = scrubin.curate(videos, tmp_path / "corpus", text_model=Scripted(reply))
    assert (result.videos, result.sentences, result.kept, result.failures) == (4, 16, 8, {})
    first = lines(result.folder / "sentences.jsonl")[:4]
    assert [(each["kind"], each["phase"]) for each in first] == [
        ("interaction", None),
        ("action", "1st port"),
        ("action", "Division"),
        ("explanation", "Division"),
    ]
    for video in lines(result.folder / "videos.jsonl"):
        assert all(one["end"] == other["start"] for one, other in pairwise(video["stretches"]))
    recipe = Recipe.read(result.folder / "recipe.toml")
    assert list(recipe.procedure.phases) == ["phase_1st_port", "division"]
    cases, tested, _ = read_cases(recipe, result.folder)
    assert (len(cases), len(tested)) == (3, 1)
    assert cases[0].frames[-1].activities == (("scissors", "cut", "cystic_duct"),)
    report = (result.folder / "report.html").read_text()
    assert "We cut the cystic duct" in report
    assert "<script>" not in report


def test_the_export_is_what_livecc_reads(videos, tmp_path):
    path = scrubin.curate(videos, tmp_path / "corpus", text_model=Scripted(reply)).folder / "livecc-train.jsonl"
    seeks = lines(path)[-1]
    with path.open() as file:
        file.seek(seeks[1])
        user, assistant = json.loads(file.readline())
    clip, query = user["content"]
    stream = assistant["content"][0]["text_stream"]
    assert len(seeks) == 6
    assert (query["previous"], " ".join(word for *_, word in stream)) == (LINES[1][2], LINES[2][2])
    assert clip["video_start"] <= stream[0][0] < stream[-1][1] < clip["video_end"]


def test_a_transcript_alone_is_valid_input(tmp_path):
    write_narration(tmp_path, "talk", has_video=False)
    chapters = (tmp_path / "talk.chapters.csv").rename(tmp_path / "parts.csv")
    scrubin.curate(tmp_path / "talk.csv", tmp_path / "corpus", chapters=chapters, text_model=Scripted(reply))
    assert [each["phase"] for each in lines(tmp_path / "corpus" / "sentences.jsonl")][1:3] == ["1st port", "Division"]
    with pytest.raises(scrubin.ScrubinError, match="3 cases with pictures"):
        scrubin.train(tmp_path / "corpus", tmp_path / "pack")


def test_bad_files_and_copies_are_reported_and_the_rest_is_used(videos, tmp_path):
    (videos / "broken.mp4").write_bytes(b"not a video")
    (videos / "empty.vtt").write_text("WEBVTT\n")
    (videos / "twin.mkv").write_bytes((videos / "cholecystectomy" / "a.mkv").read_bytes())
    result = scrubin.curate(videos, tmp_path / "corpus", text_model=Scripted(reply))
    assert result.videos == 4
    assert sorted(path.name for path in result.failures) == ["broken.mp4", "empty.vtt", "twin.mkv"]
    assert "copy of" in result.failures[videos / "twin.mkv"]
    assert "broken.mp4" in (result.folder / "report.html").read_text()


def test_it_resumes_where_it_stopped_and_keeps_an_edited_recipe(videos, tmp_path):
    whole = Scripted(reply)
    scrubin.curate(videos, tmp_path / "whole", text_model=whole)

    def failing(prompt, question):
        if len(list((tmp_path / "corpus" / ".work").glob("*.heard.json"))) == 4:  # The last video has begun.
            raise Unavailable("the server is down")
        return reply(prompt, question)

    with pytest.raises(Unavailable):
        scrubin.curate(videos, tmp_path / "corpus", text_model=Scripted(failing))
    resumed = Scripted(reply)
    scrubin.curate(videos, tmp_path / "corpus", text_model=resumed)
    assert 0 < len(resumed.asked) < len(whole.asked) / 2
    assert lines(tmp_path / "corpus" / "sentences.jsonl") == lines(tmp_path / "whole" / "sentences.jsonl")
    (tmp_path / "corpus" / "recipe.toml").write_text('name = "mine"')
    scrubin.curate(videos, tmp_path / "corpus", text_model=resumed)
    assert tomllib.loads((tmp_path / "corpus" / "recipe.toml").read_text()) == {"name": "mine"}


def test_a_destination_with_other_files_is_refused(videos):
    with pytest.raises(scrubin.ScrubinError, match="other than a corpus"):
        scrubin.curate(videos, videos, text_model=Scripted(reply))


def test_a_wrong_device_stops_the_run_and_is_not_blamed_on_a_recording(videos, tmp_path):
    (videos / "cholecystectomy" / "d.csv").unlink()
    with pytest.raises(scrubin.ScrubinError, match=r"^unknown device 'gpu'"):
        scrubin.curate(videos, tmp_path / "corpus", text_model=Scripted(reply), device="gpu")


def test_a_given_recipe_is_checked_and_still_finds_its_labels(videos, tmp_path):
    recipe = 'name = "mine"\nlicence = "MIT"\ntraining.views = 3\nprocedure = { title = "T", phases.division = {} }\n'
    labels = '\nformat = "csv"\npath = "labels.csv"'
    (path := tmp_path / "mine.toml").write_text(f"{recipe}[data]{labels}")
    with pytest.raises(scrubin.ScrubinError, match=r"mine\.toml: data: .*list"):
        scrubin.curate(videos, tmp_path / "corpus", procedure=path, text_model=Scripted(reply))
    path.write_text(f"{recipe}[[data]]{labels}")
    folder = scrubin.curate(videos, tmp_path / "corpus", procedure=path, text_model=Scripted(reply)).folder
    written = Recipe.read(folder / "recipe.toml")
    assert (written.data[0].path, written.training.views) == (str(tmp_path.resolve() / "labels.csv"), 3)
    assert [each["phase"] for each in lines(folder / "sentences.jsonl")[1:3]] == ["1st port", "division"]


def test_videos_that_word_a_step_differently_share_it_in_the_corpus_and_its_recipe(videos, tmp_path):
    wordings = iter(["cut duct", "cutting duct", "cut the duct", "duct cutting"])

    def naming(prompt, question):
        return {"step": next(wordings)} if question.text.startswith("Phase: Division") else reply(prompt, question)

    for name in "abcd":  # Or else one cached reply would serve them all.
        path = videos / "cholecystectomy" / f"{name}.csv"
        path.write_text(path.read_text().replace("the scissors", f"scissors {name}"))
    folder = scrubin.curate(videos, tmp_path / "corpus", text_model=Scripted(naming)).folder
    assert next(wordings, None) is None
    assert {each["step"] for each in lines(folder / "sentences.jsonl") if each["phase"] == "Division"} == {"cut duct"}
    assert list(Recipe.read(folder / "recipe.toml").procedure.phases["division"].steps) == ["cut_duct"]


@given(st.lists(st.sampled_from("abc"), max_size=60))
def test_a_fifth_of_each_procedure_type_is_held_back(types):
    split = split_videos([narrated.video(str(index), procedure_type=kind) for index, kind in enumerate(types)])
    tested = Counter(video.procedure_type for video in split if video.split == "test")
    assert all(abs(tested[kind] - count / 5) < 1 for kind, count in Counter(types).items())
    assert abs(tested.total() - len(types) / 5) < 1


def test_names_that_look_alike_stay_apart_and_keep_their_own_transcripts(tmp_path):
    for name in ("video1", "case01", "lap.dr.ng", "lap.dr.li", "other"):
        write_narration(tmp_path / "videos", name)
    (tmp_path / "videos" / "other.mov").write_bytes(b"another file")
    result = scrubin.curate(tmp_path / "videos", tmp_path / "corpus", text_model=Scripted(reply))
    cases = read_cases(Recipe.read(result.folder / "recipe.toml"), result.folder)
    assert len(cases.training + cases.tested) == 5
    assert [path.name for path in result.failures] == ["other.mov"]


def test_a_second_run_cannot_shrink_the_corpus_unnoticed(videos, tmp_path):
    (tmp_path / "corpus").mkdir(mode=0o755)
    scrubin.curate(videos, tmp_path / "corpus", text_model=Scripted(reply))
    with pytest.raises(scrubin.ScrubinError, match="would lose"):
        scrubin.curate(videos / "cholecystectomy" / "a.mkv", tmp_path / "corpus", text_model=Scripted(reply))
    assert len(scrubin.Corpus(str(tmp_path / "corpus")).videos) == 4
    assert (tmp_path / "corpus").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("titles", "phases"), [(["Intro"] * 3 + [None], {"intro"}), (["Ports", "Bowel", "Wound", "Liver"], {"operation"})]
)
def test_only_the_whole_operation_is_a_label_where_no_chapter_gives_one(videos, tmp_path, titles, phases):
    for path, title in zip(sorted(videos.glob("*/*.chapters.csv")), titles, strict=True):
        path.write_text(f"start,end,text\n0,3,{title}\n") if title else path.unlink()
    folder = scrubin.curate(videos, tmp_path / "corpus", text_model=Scripted(reply)).folder
    corpus, procedure = scrubin.Corpus(folder), Recipe.read(folder / "recipe.toml").procedure
    labels = (narrated_labels(video, [], Names(procedure), Terms(procedure)) for video in corpus.videos)
    labelled = [case.timeline for each in labels for case in gather(each) if case.timeline]
    assert {phase for timeline in labelled for _, phase in timeline} == phases
    assert [len(timeline) for timeline in labelled] == ([3] * 3 if None in titles else [21] * 4)


def test_titles_in_other_scripts_get_names_of_their_own():
    assert recipe_name("1. \u5207\u9664", "phase") != recipe_name("1. \u7e2b\u5408", "phase")


def test_a_draft_from_many_chapters_is_a_valid_recipe(tmp_path):
    stretches = [Stretch(start=at, end=at + 1, phase=f"part {at // 4}", step=f"step {at}") for at in range(1200)]
    videos = [narrated.video(name).model_copy(update={"stretches": stretches}) for name in "ab"]
    corpus = SimpleNamespace(videos=videos, actions=lambda _: [], folder=tmp_path)
    phases = Recipe(**draft_recipe(corpus, Glossary()), corpus=".").procedure.phases
    assert (list(phases)[:2], list(phases["part_1"].steps)[:2]) == (["part_0", "part_1"], ["step_4", "step_5"])
