"""From mined lines and videos to a pack that advises live."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from safetensors.numpy import save_file
from support.media import write_lossless

import scrubin
from scrubin.coaching.config import CoachConfig, Rule
from scrubin.coaching.learned.adviser import Adviser, best_advice
from scrubin.errors import ScrubinError
from scrubin.mining.context import Context
from scrubin.motion.meter import Meter
from scrubin.pack import ADVICE, COACH, HEADS, Pack
from scrubin.teaching.build import teach
from scrubin.teaching.footage import Watcher
from scrubin.teaching.recordings import read_recordings
from scrubin.video.sources import open_source
from scrubin.video.windows import windows

SECONDS = 30
ADVISED = {"action": "lift", "target": "peg", "polarity": "dont", "mentions": {"action": "yank"}}
RULE = Rule(why="It bends.", actions=["push"])


def remarked_at(case):
    return 9 + 2 * case


def write_case(path, case):
    """The toy procedure's tongs, which move calmly except around the trainer's remark."""
    rng = np.random.default_rng(case)
    tissue, images = (rng.normal(0, 6, (112, 168, 3)) + (150, 70, 60)).clip(0, 255).astype(np.uint8), []
    for time in np.arange(5 * SECONDS) / 5:
        is_shaking = -2.5 < time - remarked_at(case) < 2
        x, y = round(84 + 25 * np.sin(time / 3 + case)), round(56 + 5 * np.sin(6 * time) * is_shaking)
        image = cv2.circle(tissue.copy(), (x, y), 28, (30, 220, 40), -1)
        for across, down in ((-12, -8), (10, -12), (0, 3), (-9, 14), (14, 9)):
            cv2.circle(image, (x + across, y + down), 1, (20, 150, 30), -1)
        images.append(image)
    return write_lossless(path, images, 5)


def write_lines(path, *lines):
    path.write_text("".join(json.dumps({"text": "Don't yank the peg."} | line) + "\n" for line in lines))
    return path


def line(case, /, **changes):
    return {
        "case": f"case{case}",
        "video": f"case{case}.mkv",
        "start": remarked_at(case),
        "triplets": [ADVISED],
    } | changes


@pytest.fixture(scope="module")
def folder(tmp_path_factory, toy_pack):
    folder = tmp_path_factory.mktemp("lessons")
    for case in range(7):
        write_case(folder / f"case{case}.mkv", case)
    write_lines(folder / "mined.jsonl", *map(line, range(6)), line(0, start=25, text="Nice day.", triplets=[]))
    write_lines(folder / "test.jsonl", line(6, text="Quit yanking."))
    CoachConfig(rules={"bending": RULE}).write(shutil.copytree(toy_pack, folder / "pack") / COACH)
    return folder


@pytest.fixture(scope="module")
def taught(folder):
    return teach(
        folder / "mined.jsonl", folder / "pack", folder / "out", precision=0.6, folds=3, test=folder / "test.jsonl"
    )


def test_the_copy_keeps_the_pack_and_its_rules_and_gains_the_rest(folder, taught):
    assert not (folder / "pack" / ADVICE).exists()
    assert Pack.open(taught.folder).hash_of(HEADS) == Pack.open(folder / "pack").hash_of(HEADS)
    config = CoachConfig.of(Pack.open(taught.folder))
    assert config.rules == {"bending": RULE}
    assert [each.text for each in config.examples] == ["Don't yank the peg."]
    assert config.lexicon.actions["lift"].mentions == ["yank"]
    assert set(config.definitions.tasks) == {"lifting", "lifting: reach", "placing"}
    card = (taught.folder / "README.md").read_text()
    assert card.startswith((folder / "pack" / "README.md").read_text())
    assert all(f"| case{case} | 1 |" in card for case in range(7))


def test_live_it_warns_while_a_new_case_shakes_and_as_it_was_scored(folder, taught):
    engine = scrubin.Engine(taught.folder, narrate=False)
    adviser, observer, meter, said = Adviser.of(engine.pack), engine.observer(), Meter(engine.pack.about), {}
    predictor = adviser.stream()
    for window in windows(open_source(folder / "case6.mkv"), motion=True):
        seen = observer.observe(window)
        for cue in predictor.cues(window, seen, meter.update(window, seen.observation, seen.maps)):
            said[window.second] = cue
    assert said
    assert all(abs(second - remarked_at(6)) <= 3 for second in said)
    assert {each.advice.gist for each in said.values()} == {("tongs", "lift", "peg", "dont")}
    footage = Watcher(engine)(folder / "case6.mkv")
    learned = adviser.learned
    _, strengths = best_advice(adviser.chances(footage.clips), learned.classes, learned.candidates, footage.seconds)
    scored = dict(zip(footage.seconds, adviser.gate.confidences(strengths), strict=True))
    assert [each.confidence for each in said.values()] == pytest.approx([scored[each] for each in said], abs=1e-3)


def test_loading_the_advice_needs_no_heavy_library(taught):
    code = (
        "import sys; from scrubin.coaching.learned.adviser import Adviser, Pack;"
        "Adviser.of(Pack.open(sys.argv[1])).stream();"
        "print(*{'torch', 'scipy', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, taught.folder], text=True).strip() == ""


def test_teaching_again_replaces_the_section_and_says_when_the_gate_stays_shut(folder, taught, monkeypatch):
    monkeypatch.setattr("scrubin.teaching.footage.open_source", None)  # Every recording is in the cache.
    Context(tasks={"placing": "The peg is set down.", "SV": "Seminal vesicles."}).write(
        context := folder / "tasks.toml"
    )
    again = teach(folder / "mined.jsonl", taught.folder, folder / "again", precision=0.99, folds=3, context=context)
    assert again.report.unused_tasks == ["SV"]
    assert CoachConfig.of(Pack.open(again.folder)).definitions.tasks["placing"] == "The peg is set down."
    card = (again.folder / "README.md").read_text()
    assert card.count("\n## Advice\n") == card.count("stays silent") == 1
    assert len(CoachConfig.of(Pack.open(again.folder)).examples) == 1


@pytest.fixture(scope="module")
def named(folder):
    triplets = [ADVISED, {"action": "staple", "target": "peg", "polarity": "do"}]
    lines = [line(case, case=f"Jane Roe {case}", text="Don't yank Jane Roe's peg.", task="DVC") for case in range(4)]
    lines[0] |= {"task": "Other", "triplets": triplets}
    lines[1] |= {"triplets": triplets}
    return teach(write_lines(folder / "named.jsonl", *lines), folder / "pack", folder / "named", folds=3)


def test_a_patients_name_does_not_reach_the_pack(named):
    assert not any(b"Jane Roe" in path.read_bytes() for path in named.folder.iterdir())


def test_the_lines_own_task_defines_the_stage_that_it_is_given_in(named):
    [(stage, task)] = named.report.tasks.items()
    assert (task, named.report.unused_tasks) == ("DVC", ["Other"])
    assert CoachConfig.of(Pack.open(named.folder)).definitions.tasks[stage].lower().startswith("dorsal v")


def test_advice_that_safety_would_refuse_is_reported(named):
    assert list(named.report.never_said) == ["Staple the peg."]
    assert "never said: 'Staple the peg.'" in "".join(named.report.caveats())


def test_advice_does_not_outlive_the_heads_that_it_was_taught_with(taught, tmp_path):
    copy = Pack.open(shutil.copytree(taught.folder, tmp_path / "pack"))
    (copy.folder / HEADS).write_bytes(b"other")
    with pytest.raises(ScrubinError, match="teach` again"):
        Adviser.of(copy)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"scalings": {}}, "the head instrument does not fit"),
        ({"extractors": {"encoder": "timm:hf-hub:a/b"}}, "is not one of"),
        ({"extractors": {"encoder": "dinov2:../model"}}, "not a full path"),
        ({"extractors": {"tracker": "cotracker:weights.pth"}}, "not a full path"),
        ({"extractors": {"encoder": "surgvlp:PACK/weights.pth"}}, "inside the pack"),
    ],
)
def test_a_strangers_advice_is_checked_before_any_model_loads(taught, tmp_path, changes, cause):
    copy = Pack.open(shutil.copytree(taught.folder, tmp_path / "pack"))
    tensors = copy.tensors(ADVICE)
    learned = json.dumps(json.loads(tensors["learned"].tobytes()) | changes).replace("PACK", copy.folder.as_posix())
    save_file(tensors | {"learned": np.frombuffer(learned.encode(), np.uint8)}, copy.folder / ADVICE)
    with pytest.raises(ScrubinError, match=cause):
        Adviser.of(copy)


def test_watched_recordings_hold_no_file_open(folder, taught):
    watch, opened = Watcher(scrubin.Engine(taught.folder, narrate=False)), Path("/dev/fd")
    before = len(list(opened.iterdir()))
    footage = [watch(folder / "case0.mkv") for _ in range(20)]
    assert all(len(each.clips) == len(each.seconds) > 0 for each in footage)
    assert len(list(opened.iterdir())) < before + 5


def test_videos_are_found_in_folders_as_people_keep_them(tmp_path):
    files = ["Case 01/scope.MP4", "Case 02/scope.MP4", "2024/VID_03.mov", "old/4.mp4", "new/4.mp4", "stills/0.jpg"]
    for name in files:
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).touch()
    names = [("1", None), ("case01", None), ("2", r"D:\Case 02\scope.MP4"), ("case 3", None), ("Stills", None)]
    mined = write_lines(tmp_path / "mined.jsonl", *(line(0, case=case, video=video) for case, video in names))
    found = {each.case: each.video.relative_to(tmp_path).as_posix() for each in read_recordings(mined, tmp_path)}
    assert found == {"1": files[0], "2": files[1], "case 3": files[2], "Stills": "stills"}
    with pytest.raises(ScrubinError, match="could both be its video"):
        read_recordings(write_lines(mined, line(4, video=None)), tmp_path)


def test_videos_are_found_by_case_name(folder, tmp_path):
    mined = write_lines(tmp_path / "mined.jsonl", line(1, case="CASE1", video=None), line(2, video="/moved/case2.mkv"))
    assert [each.video.name for each in read_recordings(mined, folder)] == ["case1.mkv", "case2.mkv"]


@pytest.mark.parametrize(
    ("lines", "options", "cause"),
    [
        ([line(0), line(1), line(2), line(3, triplets=[])], {}, "too few cases: 3"),
        ([line(case, triplets=[]) for case in range(5)], {}, "only one class"),
        ([*map(line, range(4)), line(0, case="twin")], {}, "case0 and twin have the same recording"),
        ([*map(line, range(7))], {"test": "test.jsonl"}, "case6 is on both sides"),
        ([line(0, start=None)], {}, "needs a start time"),
        ([line(0, video=None)], {}, "has no video; .*--videos"),
        ([line(9)], {}, "case9.mkv is not there"),
        ([line(0, triplets=[{"action": "lift"}])], {}, "line 1: triplets.0.polarity"),
        ([line(case, triplets=[ADVISED | {"target": "red peg"}]) for case in range(4)], {}, "--ontology.*red peg"),
        ([line(0)], {"precision": 90}, "below 1"),
        ([line(0)], {"model": "best"}, "default or paper"),
        ([line(0)], {"out": "pack"}, "the pack being taught"),
        ([line(0)], {"out": "."}, "something other than a pack"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(folder, monkeypatch, lines, options, cause):
    monkeypatch.chdir(folder)
    with pytest.raises(ScrubinError, match=cause):
        teach(write_lines(folder / "bad.jsonl", *lines), "pack", **{"out": "never"} | options)
    assert not (folder / "never").exists()
