import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.library import drawn_video, spans, untimed

from scrubin import ScrubinError
from scrubin.library.adding import add, enqueue
from scrubin.library.cases import find_case, list_cases
from scrubin.library.corrections import relabel
from scrubin.library.deleting import delete_case
from scrubin.library.folders import folders
from scrubin.library.originals import originals
from scrubin.library.records import Details
from scrubin.library.review import events, open_case
from scrubin.library.store import Library


def test_a_case_has_the_events_of_watch_and_its_original_is_untouched(library, video, coached_pack, watched):
    before = video.read_bytes(), video.stat().st_mtime_ns, sorted(video.parent.iterdir())
    [added] = add(video, coached_pack, library, Details(trainee="Ada", tags=["a", "b", "a"]))
    case = added.case
    assert (case.name, case.status, case.duration, case.procedure) == ("pegs", "ready", 72, "Peg transfer")
    assert (case.trainee, case.tags, added.is_new) == ("Ada", ["a", "b"], True)
    assert untimed(events(library, "pegs")) == watched
    assert before == (video.read_bytes(), video.stat().st_mtime_ns, sorted(video.parent.iterdir()))
    assert not list(library.folder_of(case.id).glob("*"))


def test_a_recording_is_known_by_its_content(library, tmp_path):
    first = drawn_video(tmp_path / "a.mp4")
    add(first, None, library)
    copy = shutil.copy(first, tmp_path / "copy.mp4")
    assert not add(copy, None, library)[0].is_new
    assert originals(library, "a") == [first]
    moved = first.rename(tmp_path / "moved.bin")
    with pytest.raises(ScrubinError, match="is gone"):
        originals(library, "a")
    assert not add(moved, None, library)[0].is_new
    assert originals(library, "a") == [moved]
    assert len(list_cases(library)) == 1


def test_another_video_under_a_known_name_is_another_case(library, tmp_path):
    add(drawn_video(tmp_path / "a.mp4"), None, library)
    assert add(drawn_video(tmp_path / "a.mp4", seed=1), None, library)[0].case.name == "a-2"
    with pytest.raises(ScrubinError, match="has changed"):
        originals(library, "a")


def test_bad_files_do_not_stop_a_folder(tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "empty").mkdir()
    (tmp_path / "a.mp4").write_text("not a video")
    (tmp_path / "b.mov").touch()
    (tmp_path / "notes.txt").write_text("passed over")
    os.mkfifo(tmp_path / "pipe")
    drawn_video(tmp_path / "z.mp4").rename(tmp_path / "deep" / os.fsdecode(b"caf\xe9 %d 'x'.MP4"))
    library = Library(tmp_path / "library", create=True)
    drawn_video(library.part("cases") / "own.mp4", seed=1)
    paths, read = [tmp_path, tmp_path / "missing.mp4", tmp_path / "empty", tmp_path / "pipe"], []
    results = add(paths, None, library, on_read=lambda *counts: read.append(counts))
    assert read == [(done, 6) for done in range(1, 7)]
    causes = ["not a video", "is empty", None, "No such file", "holds no videos", "not a regular file"]
    for added, cause in zip(results, causes, strict=True):
        assert cause in added.error if cause else added.case.status == "ready"
    assert [case.name for case in list_cases(library)] == ["caf %d 'x'"]
    assert folders(library) == [tmp_path]


def test_parts_make_one_timeline(library, tmp_path):
    [added] = add([drawn_video(tmp_path / f"{part}.mp4", part) for part in (1, 2)], None, library, join=True)
    assert added.case.duration == 48


def test_enqueue_joins_and_queues_again_as_add_does(library, tmp_path, coached_pack):
    parts = [drawn_video(tmp_path / f"{part}.mp4", part) for part in (1, 2)]
    [added] = enqueue(library, parts, None, join=True)
    assert (added.case.status, added.case.duration) == ("queued", 48)
    [again] = enqueue(library, parts, coached_pack, join=True, reprocess=True)
    assert (again.is_new, again.case.pack) == (False, "pegs")


def test_an_upload_belongs_to_the_library_and_moves_with_it(library, tmp_path):
    with library.scratch() as scratch:
        enqueue(library, drawn_video(scratch / "sent.mp4"), None, move=True)
    moved = Library(library.folder.rename(tmp_path / "elsewhere"))
    [kept] = originals(moved, "sent")
    delete_case(moved, "sent")
    assert not kept.exists()


def test_two_adds_at_once_process_a_case_once(tmp_path, video, coached_pack, watched):
    summaries = []

    def run(_):
        return add(video, coached_pack, tmp_path / "new", on_event=lambda _, event: summaries.append(event.type))

    with ThreadPoolExecutor(2) as pool:
        results = [added for [added] in pool.map(run, range(2))]
    assert sorted(added.is_new for added in results) == [False, True]
    assert [added.case.status for added in results] == ["ready", "ready"]
    assert summaries.count("summary") == 1
    assert untimed(events(Library(tmp_path / "new"), 1)) == watched


def test_labels_from_nothing_survive_processing_and_reprocessing(library, video, coached_pack, watched):
    add(video, None, library)
    relabel(library, "pegs", "phase", 0, 72, "Warm-up")
    for options in ({}, {"reprocess": True}):
        add(video, coached_pack, library, **options)
        assert spans(open_case(library, "pegs").lanes["phase"]) == [(0, 72, "Warm-up")]
        assert untimed(events(library, "pegs")) == watched
    assert find_case(library, 1).pack == "pegs"


def test_an_unknown_pack_leaves_no_library_and_an_address_is_not_repeated(tmp_path, library, video):
    with pytest.raises(ScrubinError, match="unknown pack"):
        add(video, "colecystectomy", tmp_path / "new")
    assert not (tmp_path / "new").exists()
    with pytest.raises(ScrubinError, match="cases record") as refusal:
        add("rtsp://user:hunter2@127.0.0.1/a", None, library)
    assert "hunter2" not in str(refusal.value)


def test_a_new_case_leaves_alone_the_folder_of_one_that_the_database_has_forgotten(library, video):
    library.folder_of(1).mkdir()
    (recording := library.folder_of(1) / "recording.mp4").write_bytes(b"the only copy")
    [added] = enqueue(library, video, None)
    assert (added.case.id, recording.read_bytes()) == (2, b"the only copy")
