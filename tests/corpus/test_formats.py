import json
import re
import shutil
from contextlib import suppress
from dataclasses import astuple
from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.media import flat, write_video
from support.sample import PROCEDURE

from scrubin import ScrubinError
from scrubin.corpus.formats.cholect50 import read_cholect50
from scrubin.corpus.labels import Label, Names, gather
from scrubin.corpus.labelsets import LabelSet
from scrubin.corpus.pictures import CasePictures
from scrubin.corpus.timelines import read_timelines
from scrubin.procedure import Activity, Procedure
from scrubin.times import LONGEST_CASE
from scrubin.video.frames import Sampler

TOY = {
    "title": "Toy",
    "phases": {"opening": {"steps": {"lift": {}}}, "closing": {"aliases": ["close up"], "steps": {"tie": {}}}},
    "instruments": {"hook": {}, "grasper": {}},
}
STAGES = [(0, "opening", "lift"), (1, "opening", None), (2, "closing", None), (3, "closing", None)]
STRETCHES = [("phase", "Opening", 0, 2), ("phase", "closing", 2, 4), ("step", "lift", 0, 1)]


def read(root, procedure=TOY, **keys):
    names = Names(Procedure.model_validate(procedure))
    return gather(LabelSet(**{"path": ".", **keys}).read(root, names))


def vocabulary(phases=("none",), instruments=("none",)):
    return {"title": "T", "phases": {name: {} for name in phases}, "instruments": {name: {} for name in instruments}}


def boris_tabular(stretches=STRETCHES):
    header = (
        "Observation id,Source,Time offset (s),Subject,Behavior,Behavioral category,Behavior type,Time,Media file name"
    )
    rows = [
        f"obs 1,player #1:C:\\v\\op7.mp4,100,,{name},{group},{status},{time + 100},C:\\v\\op7.mp4"
        for group, name, start, end in stretches
        for status, time in (("START", start), ("STOP", end))
    ]
    return "\n".join([header, *rows, "obs 1,,100,,bleed,,POINT,101,C:\\v\\op7.mp4"])


def boris_aggregated():
    rows = [f"obs 1\top7.mp4\t{name}\t{group}\tSTATE\t{start}\t{end}" for group, name, start, end in STRETCHES]
    header = "Observation id\tMedia file\tBehavior\tBehavioral category\tBehavior type\tStart (s)\tStop (s)"
    return "\n".join([header, *rows])


def eaf(tiers, slots=(0, 1000, 2000, 4000), origin=0):
    order = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{index}" TIME_VALUE="{value}"/>' for index, value in enumerate(slots))
    return f"""<?xml version="1.0" encoding="UTF-8"?><ANNOTATION_DOCUMENT><HEADER TIME_UNITS="milliseconds">
    <MEDIA_DESCRIPTOR MEDIA_URL="file:///sound.wav" MIME_TYPE="audio/x-wav"/>
    <MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/my%20videos/op7.mp4" MIME_TYPE="video/mp4" TIME_ORIGIN="{origin}"/></HEADER>
    <TIME_ORDER>{order}<TIME_SLOT TIME_SLOT_ID="t9"/></TIME_ORDER>{tiers}</ANNOTATION_DOCUMENT>"""


def tier(name, *annotations):
    def element(value, *where):
        if len(where) == 1:
            tag, place = "REF_ANNOTATION", f'ANNOTATION_REF="{where[0]}"'
        else:
            tag, place = "ALIGNABLE_ANNOTATION", f'TIME_SLOT_REF1="t{where[0]}" TIME_SLOT_REF2="t{where[1]}"'
        return f'<{tag} ANNOTATION_ID="{value}" {place}><ANNOTATION_VALUE>{value}</ANNOTATION_VALUE></{tag}>'

    inside = "".join(f"<ANNOTATION>{element(*each)}</ANNOTATION>" for each in annotations)
    return f'<TIER TIER_ID="{name}">{inside}</TIER>'


PHASE_TIER = tier("Phases", ("Opening", 0, 2), ("closing", 2, 3))


def studio(*results, annotations=1):
    task = {"data": {"video": "/data/upload/3/0a1b2c3d-op7.mp4"}, "annotations": [{"result": results}] * annotations}
    return json.dumps([task, {"data": {"video": "unlabelled.mp4"}, "annotations": []}])


def ranges(group, name, start, end):
    value = {"ranges": [{"start": start * 5 + 1, "end": end * 5}], "timelinelabels": [name]}
    return {"type": "timelinelabels", "from_name": group, "value": value}


def bypass():
    document = {"phases": [], "steps": [{"start": 1000, "end": 2000, "label_name": "s0_null_step"}]}
    for group, name, start, end in [*STRETCHES, ("phase", "severe_index", 1, 3)]:
        document[f"{group}s"].append({"start": start * 1000, "end": end * 1000, "label_name": name})
    return json.dumps(document)


def cvat_tags():
    images = (
        f'<image name="frame_{second * 5:06}" width="9" height="9"><tag label="{phase}"/></image>'
        for second, phase, _ in STAGES
    )
    task = "<task><name>Mine</name><source>op7.mp4</source><frame_filter>step=5</frame_filter></task>"
    return f"<annotations><meta>{task}</meta>{''.join(images)}</annotations>"


FILES = {
    "boris tabular": ("boris", "a.csv", boris_tabular()),
    "boris aggregated": ("boris", "a.tsv", boris_aggregated()),
    "elan": ("elan", "a.eaf", eaf(PHASE_TIER + tier("Steps", ("lift", 0, 1)))),
    "label studio": ("label-studio", "a.json", studio(*(ranges(*each) for each in STRETCHES))),
    "multibypass": ("multibypass140", "op7.mp4.json", bypass()),
    "surch": ("surch", "a.csv", "VideoID,StartTime,EndTime,labelID\nop7,0,2,Opening\nop7,2,4,closing\nop7,4,9,etc"),
    "cvat": ("cvat", "annotations.xml", cvat_tags()),
    "csv": ("csv", "a.csv", "case,start,end,phase,step\nop7,0,1,opening,lift\nop7,1,2,opening,\nop7,2,4,closing,"),
}


@pytest.mark.parametrize(("format", "name", "text"), FILES.values(), ids=FILES)
def test_every_format_gives_the_same_case_to_training_and_to_scoring(tmp_path, format, name, text):
    (tmp_path / name).write_text(text)
    (tmp_path / "footage").mkdir()
    write_video(tmp_path / "footage" / "OP7.mp4", [flat(10 * frame) for frame in range(20)], 5)
    fps = 5 if format == "label-studio" else None
    [case] = read(tmp_path, format=format, videos="footage", fps=fps)
    has_steps = format not in ("surch", "cvat")
    assert (case.name, case.stages) == ("op7", [(*stage[:2], stage[2] if has_steps else None) for stage in STAGES])
    assert [frame.image.mean() for frame in CasePictures(case).frames(Sampler())] == pytest.approx(
        [0, 50, 100, 150], abs=4
    )
    timeline = read_timelines(tmp_path, fps)["op7"]
    held = [[span.name.lower() for span in timeline.phases if span.start <= time < span.end] for time in range(5)]
    assert held == [["opening"], ["opening"], ["closing"], ["closing"], []]
    assert [span[:3] for span in timeline.steps] == [(0, 1, "lift")] * has_steps


def test_the_recipe_says_what_a_label_is_when_the_file_does_not(tmp_path):
    stretches = [("", "close up", 0, 3), ("", "tie", 1, 2), ("", "hook", 1, 2), ("", "smoke", 0, 9)]
    (tmp_path / "a.csv").write_text(boris_tabular(stretches))
    (tmp_path / "op7.mp4").touch()
    with pytest.raises(ScrubinError, match=r"a\.csv, case op7: 'smoke' is not in the recipe.*`ignore`"):
        read(tmp_path, format="boris")
    [case] = read(tmp_path, format="boris", ignore=["Smoke"], cases={"op7": "7"})
    assert case.stages == [(0, "closing", None), (1, "closing", "tie"), (2, "closing", None)]
    assert (case.name, [label.instruments["hook"] for label in case.frames]) == ("7", [False, True, False])


def test_boris_pairs_by_modifier_and_takes_a_date_for_its_offset(tmp_path):
    edges = [(0, "left", "START"), (1, "right", "START"), (2, "left", "STOP"), (3, "right", "STOP")]
    rows = [f"1700000000,{1700000000 + time},opening,{side},{status}" for time, side, status in edges]
    (tmp_path / "a.csv").write_text("\n".join(["Time offset (s),Time,Behavior,Modifier #1,Behavior type", *rows]))
    assert [span[:3] for span in read_timelines(tmp_path)["a"].phases] == [(0, 3, "opening")]


@pytest.mark.parametrize(
    ("name", "text", "case"),
    [
        ("a.csv", "Case,Start,Stop,Phase\nD.mp4,0,1,Opéning", "D"),
        ("a.csv", "video,start,end,phase\nD.mp4,0,1,opening", "D"),
        ("a.csv", "case_id,video_id,start,end,phase\nD,7,0,1,opening", "D"),
        ("D-phases.csv", "start,end,phase\n0,1,opening", "D"),
        ("a.csv", "case,start,end,phase\nSt.Mary,0,1,opening", "St.Mary"),
        ("a.csv", "case,start,end,phase\nRené,0,1,opening", "René"),
    ],
)
def test_training_and_scoring_name_a_tables_case_alike(tmp_path, name, text, case):
    (tmp_path / name).write_text(text, encoding="utf-8")
    (tmp_path / "footage").mkdir()
    (video := tmp_path / "footage" / normalize("NFD", f"{case}.mp4")).touch()
    [found] = read(tmp_path, format="csv", videos="footage")
    assert (found.name, found.timeline, found.frames[0].video) == (case, [(0, "opening")], video)
    assert list(read_timelines(tmp_path)) == [case]


@pytest.mark.parametrize(("format", "name", "text"), FILES.values(), ids=FILES)
@settings(max_examples=25)
@given(st.data())
def test_a_changed_value_gives_labels_or_a_message(tmp_path_factory, format, name, text, choices):
    path = tmp_path_factory.mktemp("changed") / name
    start, end = choices.draw(st.sampled_from([match.span() for match in re.finditer(r'"[^"]*"|[\w.]+', text)]))
    odd = choices.draw(st.sampled_from(["", "0", "-1", "1e99", "NaN", "null", "[]", "{}", "9" * 5000]))
    path.write_text(text[:start] + choices.draw(st.sampled_from([odd, f'"{odd}"'])) + text[end:])
    with suppress(ScrubinError):
        cases = read(path.parent, format=format, path=name, fps=5 if format in ("cvat", "label-studio") else None)
        assert all(0 <= time <= LONGEST_CASE for case in cases for time, _ in case.timeline)


def test_a_step_gives_its_phase_and_is_dropped_in_another(tmp_path, caplog):
    (tmp_path / "a.csv").write_text("case,time,phase,step\n1,0,,tie\n1,1,opening,tie\n")
    assert read(tmp_path, format="csv")[0].stages == [(0, "closing", "tie"), (1, "opening", None)]
    assert "tie is not a step of opening" in caplog.text


def test_a_name_wins_over_the_alias_of_another():
    phases = {"opening": {}, "closing": {"aliases": ["Opening"]}}
    assert Names(Procedure.model_validate(TOY | {"phases": phases}))("phase", "opening") == "opening"


def test_a_step_is_not_merged_into_another_phase():
    later = Label("1", 0, phase="closing", step="tie")
    assert [Label("1", 0, phase=phase).merged_with(later).step for phase in (None, "opening")] == ["tie", None]


def test_elan_follows_references_and_the_videos_offset(tmp_path):
    tiers = PHASE_TIER + tier("step", ("tie", "closing")) + tier("speech", ("hello", 0, 9))
    (tmp_path / "a.eaf").write_text(eaf(tiers, origin=10_000))
    [case] = read(tmp_path, format="elan", ignore=["speech"])
    assert case.stages == [(10, "opening", None), (11, "opening", None), (12, "closing", "tie"), (13, "closing", "tie")]


def test_a_label_studio_box_moves_between_keyframes_at_the_interfaces_rate(tmp_path):
    keyframes = [(1, 0, True), (21, 40, False), (41, 50, True)]
    sequence = [
        {"frame": frame, "time": frame / 10, "x": x, "y": 0, "width": 10, "height": 10, "enabled": enabled}
        for frame, x, enabled in keyframes
    ]
    value = {"sequence": sequence, "labels": ["Hook"], "framesCount": 60}
    (tmp_path / "a.json").write_text(studio({"type": "videorectangle", "value": value}))
    (tmp_path / "op7.mp4").touch()
    [case] = read(tmp_path, format="label-studio", fps=25)
    assert {label.time: label.boxes[0].area.left for label in case.frames} == {0: 0, 1: 0.2, 2: 0.4, 4: 0.5, 5: 0.5}


def test_a_cvat_project_numbers_its_videos_frames_one_after_another(tmp_path):
    tasks = "".join(
        f"<task><id>{number}</id><size>100</size><source>{name}.mp4</source>"
        "<original_size><width>200</width><height>100</height></original_size></task>"
        for number, name in enumerate("ab")
    )
    shapes = '<polygon frame="110" points="20,10;40,50;30,20"/><polygon frame="120" outside="1" points="0,0;1,1"/>'
    track = f'<track label="hook" task_id="1">{shapes}</track>'
    text = f"<annotations><meta><project><tasks>{tasks}</tasks></project></meta>{track}</annotations>"
    (tmp_path / "annotations.xml").write_text(text)
    (tmp_path / "b.mp4").touch()
    [case] = read(tmp_path, format="cvat", fps=10)
    [label] = case.frames
    assert (label.case, label.time, astuple(label.boxes[0].area)) == ("b", 1, (0.1, 0.1, 0.2, 0.5))


@pytest.mark.parametrize(
    ("format", "name", "text", "message"),
    [
        ("boris", "a.csv", boris_tabular().replace("STOP,104", "POINT,104"), "line 4: 'closing' has a START but no"),
        ("boris", "a.csv", boris_tabular().replace("START,102", "POINT,102"), "stops without a START"),
        ("boris", "a.csv", boris_tabular([]), "only point events"),
        ("boris", "a.csv", boris_tabular([("", "opening", 0, 9), ("", "closing", 2, 4)]), "overlap at 2 s"),
        ("boris", "a.eaf", eaf(PHASE_TIER), "no boris labels here; they look like elan"),
        ("elan", "a.eaf", eaf(tier("x", ("lift", 0, 9))), "'lift' in 'x' has no time"),
        ("elan", "a.eaf", eaf(tier("x", ("lift", 1, 0))), "ends before it starts"),
        ("elan", "a.eaf", eaf(PHASE_TIER, (0, 1, 2, 10**12)), "24 hours"),
        ("elan", "a.eaf", eaf(PHASE_TIER)[:300], "a.eaf: not valid XML: unclosed"),
        ("elan", "a.eaf", eaf(tier("x", ("lift", "lift"))), "refers to itself"),
        ("csv", "a.csv", "patient,start,end,phase\n1,0,9,opening\n2,0,9,closing", "line 3: .*need a column `case`"),
        ("elan", "a.eaf", "", "the file is empty"),
        ("label-studio", "a.json", studio(ranges(*STRETCHES[0])), "give the frame rate"),
        ("label-studio", "a.json", studio(annotations=2), "2 annotations; mark one"),
        ("label-studio", "a.json", '[{"video": "a.mp4", "labels": []}]', "Label Studio's full export"),
        ("cvat", "a.xml", cvat_tags(), "no video to time them by"),
        ("multibypass140", "a.json", '{"phases": [{"start": null}]}', "phases.0.start: Input should be a valid number"),
        ("multibypass140", "a.json", '{"phases": [', "not valid JSON"),
        ("multibypass140", "a.json", '{"phases": [{"start": 1}]}', "phases.0.end: Field required"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, format, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(ScrubinError, match=message):
        read(tmp_path, format=format)


def test_a_misspelt_type_of_event_is_not_passed_over(tmp_path):
    events = [{"type": kind, "start": 0, "end": 1, "phase": "a"} for kind in ("debug", "STATE", "summary")]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, events)))
    with pytest.raises(ScrubinError, match="line 2: the type 'STATE' must be written 'state'"):
        read_timelines(tmp_path)


def test_two_videos_of_one_name_are_not_guessed_between(tmp_path):
    (tmp_path / "a.csv").write_text(boris_tabular())
    for name in ("op7.mp4", "op7.mkv"):
        (tmp_path / name).touch()
    with pytest.raises(ScrubinError, match="could both be the video of case op7"):
        read(tmp_path, format="boris")


def test_real_multibypass140(data, tmp_path):
    shutil.copy(data / "formats" / "multibypass140" / "BBP01.mp4.json", tmp_path)
    (tmp_path / "BBP01.mp4").touch()
    timeline = read_timelines(tmp_path)["BBP01"]
    assert (len(timeline.phases), timeline.phases[0][:3]) == (8, (13.301, 1371.912, "preparation"))
    procedure = vocabulary(span.name for span in timeline.phases)
    [case] = read(tmp_path, procedure, format="multibypass140", ignore=["step"])
    assert (case.timeline[0], len(case.timeline), dict(case.timeline)[60]) == ((14, "preparation"), 5025, "preparation")
    assert {53, 54, 75, 76} & {label.time for label in case.frames} == {53, 76}  # Out of the body in between.


def test_real_surch(data):
    timelines = read_timelines(data / "formats" / "surch")
    assert (len(timelines), sum(len(each.phases) for each in timelines.values())) == (296, 3756 - 1660)


def test_real_boris(data, tmp_path):
    folder = data / "formats" / "boris"
    for suffix in ("csv", "tsv"):
        spans = read_timelines(folder / f"test_export_events_tabular.{suffix}")["video_test_25fps_360s"].phases
        assert [span[:2] for span in spans] == [(3.3, 7.75), (9.9, 16.2), (18.35, 24.475), (38.425, 46.1)]
    shutil.copy(folder / "test_export_aggregated_events_test_full_1.tsv", tmp_path)
    (tmp_path / "observation #2.mp4").touch()
    [case] = read(tmp_path, vocabulary("s"), format="boris")
    assert (case.name, case.timeline[-1], case.frames) == ("observation #2", (320, "s"), [])  # It spans two videos.
    with pytest.raises(ScrubinError, match="no header"):
        read_timelines(folder / "test_export_aggregated_events_test_full_2.tsv")


def test_real_cvat_and_label_studio_agree_on_the_first_frame(data, tmp_path):
    (tmp_path / "test_video.mp4").touch()
    procedure = vocabulary(instruments=["person", "car"])
    for format, name in (("cvat", "sample_video.xml"), ("label-studio", "sample_task.json")):
        path = str(data / "formats" / format / name)
        [case] = read(tmp_path, procedure, format=format, path=path, videos=".", fps=30)
        [label] = case.frames
        assert (label.time, label.instruments) == (0, {"car": True, "person": True})
        assert astuple(label.boxes[0].area) == pytest.approx((100 / 1920, 150 / 1080, 150 / 1920, 270 / 1080))
    with pytest.raises(ScrubinError, match="is not in the recipe"):
        read(data / "formats" / "cvat", procedure, format="cvat", path="annotations.xml", fps=1)
    with pytest.raises(ScrubinError, match=r"'Car' and 'croquet_ball' overlap at 0\.16 s"):
        read_timelines(data / "formats" / "label-studio" / "test_timeline_labels_1.json")


def test_real_cholect45_agrees_with_cholect50(data, tmp_path):
    shutil.copytree(data / "formats" / "cholect45" / "triplet", tmp_path / "triplet", copy_function=shutil.copyfile)
    labels, names = LabelSet(format="cholect45", path="."), Names(PROCEDURE)
    with pytest.raises(ScrubinError, match=r"triplet\.txt is missing"):
        labels.read(tmp_path, names)
    triplets = json.loads((data / "cholect50" / "labels" / "VID74.json").read_text())["categories"]["triplet"]
    (tmp_path / "dict").mkdir()
    (tmp_path / "dict" / "triplet.txt").write_text("".join(f"{key}:{name}\n" for key, name in triplets.items()))
    found = {label.time: set(label.activities) for label in labels.read(tmp_path, names)}
    later = [label for label in read_cholect50(data / "cholect50", names) if label.case == "74"]
    assert (len(found), found[0]) == (1635, {Activity("grasper")})
    # CholecT45 also lists graspers that the set with boxes leaves out.
    differences = (found[label.time] ^ set(label.activities) for label in later)
    assert sum(all(each.instrument == "grasper" for each in own) for own in differences) / len(later) > 0.95
