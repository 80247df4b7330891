"""Cases through HTTP."""

import json
import os
import shutil
import threading

import pytest
from support.web import added, finished, pushed, ready, serving

from scrubin.errors import Unavailable
from scrubin.library import jobs, teaching
from scrubin.library.adding import enqueue
from scrubin.library.store import Busy, Library
from scrubin.web.tasks import Tasks

JSON = {"Content-Type": "application/json"}


def test_an_upload_is_known_by_its_content_and_stays_in_the_library(empty, recordings, tmp_path):
    content, options = (recordings / "short.mp4").read_bytes(), {"pack": "pegs", "tags": ["a", "b"], "trainee": "Ada"}
    first = empty.post("/api/uploads", params={"filename": "../../up.mp4", **options}, content=content).json()
    again = empty.post("/api/uploads", params={"filename": "other.mp4"}, content=content).json()
    assert (first["is_new"], again["is_new"], again["case"]["id"]) == (True, False, first["case"]["id"])
    case = ready(empty, first["case"]["id"])["case"]
    assert (case["name"], case["tags"], case["trainee"], case["procedure"]) == ("up", ["a", "b"], "Ada", "Peg transfer")
    part = empty.get(f"/api/cases/{case['id']}/video", headers={"Range": "bytes=10-19"})
    assert (part.status_code, part.content) == (206, content[10:20])
    assert empty.delete(f"/api/cases/{case['id']}").status_code == 200
    assert not list(tmp_path.rglob("*.mp4"))


def test_names_as_systems_write_them_are_listed_added_and_told_apart(tmp_path, recordings):
    name, drive = "Recording at 10.00\u202fAM.mp4", tmp_path / "drive"
    for folder, video in (("Ada", "first.mp4"), (os.fsdecode(b"Andr\xe9"), "short.mp4")):
        (drive / folder).mkdir(parents=True)
        shutil.copy(recordings / video, drive / folder / name)
    with serving(tmp_path / "library", folder=[drive, drive / folder]) as client:
        assert [each["name"] for each in client.get("/api/folders").json()] == [str(drive)]
        assert [each["name"] for each in client.get("/api/folders", params={"path": drive / "Ada"}).json()] == [name]
        cases = [each["case"] for each in client.post("/api/cases", json={"paths": [str(drive)], "pack": None}).json()]
        assert [(case["name"], case["files"]) for case in cases] == [
            ("Recording at 10.00 AM", [f"{drive}/Ada/{name}"]),
            ("Recording at 10.00 AM-2", [f"{drive}/Andr?/{name}"]),
        ]
        sent = client.post("/api/uploads", params={"filename": name}, content=(recordings / "second.avi").read_bytes())
        assert sent.json()["case"]["name"] == "Recording at 10.00 AM-3"
        for path, status in (("\ud800", 403), ("a\0", 403), (f"{drive}/{'a' * 300}", 400)):
            body = json.dumps({"paths": [path], "pack": None})
            assert client.post("/api/cases", content=body, headers=JSON).status_code == status


def test_cuts_that_do_not_fit_an_upload_are_refused(empty):
    for cuts in ([9], [5, 3], [3, 3]):
        assert empty.post("/api/uploads", params={"filename": "a", "cuts": cuts}, content=bytes(9)).status_code == 400


def test_files_in_a_folder_are_joined(empty, recordings):
    paths = [str(recordings / name) for name in ("first.mp4", "short.mp4")]
    empty.post("/api/cases", json={"paths": paths[1:], "pack": None})
    [added] = empty.post("/api/cases", json={"paths": paths, "pack": None, "join": True}).json()
    assert (added["case"]["files"], added["case"]["duration"]) == (paths, 33)
    assert added["remark"].endswith("stay: short.")


def test_a_recording_is_served_as_video_whatever_its_name(empty, recordings):
    empty.post("/api/uploads?filename=page.html", content=(recordings / "short.mp4").read_bytes())
    assert empty.get("/api/cases/1/video").headers["content-type"] == "video/mp4"


def test_a_bad_upload_names_the_cause_and_leaves_nothing(empty):
    for content, cause in ((b"", "a.mp4: the file is empty"), (bytes(999), "a.mp4: not a video that can be read")):
        assert empty.post("/api/uploads?filename=a.mp4", content=content).json()["detail"].startswith(cause)
    assert empty.get("/api/cases").json() == []


def test_unfinished_jobs_are_picked_up_at_start_and_their_end_is_pushed(tmp_path, recordings, pack):
    enqueue(Library(tmp_path, create=True), recordings / "short.mp4", pack)
    with serving(tmp_path) as client:
        for _ in pushed(client, "/api/activity/events"):
            if client.get("/api/cases").json()[0]["status"] == "ready":
                break
        assert client.get("/api/search", params={"q": "tongs lift peg"}).json()


def test_a_case_can_be_deleted_while_it_is_processed(empty, recordings):
    queued = empty.post("/api/cases", json={"paths": [str(recordings)], "pack": "pegs"}).json()
    first, second, third = (each["case"]["id"] for each in queued)
    assert [empty.delete(f"/api/cases/{case}").status_code for case in (first, second)] == [200, 200]
    ready(empty, third)
    assert {each.name for each in (empty.server.library.folder / "cases").glob("*")} <= {str(third)}
    assert [case["id"] for case in empty.get("/api/cases").json()] == [third]


def test_a_case_that_cannot_be_processed_now_stays_queued_and_holds_up_no_other(empty, recordings, monkeypatch):
    tried = []

    def load(*_, **__):
        tried.append(True)
        raise Unavailable("the model cannot be fetched")

    monkeypatch.setattr(jobs, "Engine", load)
    empty.post("/api/cases", json={"paths": [str(recordings / "first.mp4")], "pack": "pegs"})
    added(empty, recordings / "short.mp4", pack=None)
    stuck = empty.get("/api/cases/1").json()["case"]
    assert (stuck["status"], stuck["error"], len(tried)) == ("queued", "the model cannot be fetched", 1)


def test_corrections_survive_processing_again(stocked):
    stocked.post("/api/cases/1/corrections/label", json={"lane": "step", "start": 14, "end": 20, "name": "Tidy up"})
    assert stocked.post("/api/cases/1/reprocess", json={}).json()["status"] == "queued"
    assert {"start": 14, "end": 20, "name": "Tidy up", "corrected": True} in ready(stocked, 1)["lanes"]["step"]


def test_an_export_is_not_named_after_the_case_and_goes_with_it(stocked):
    kinds = ["clip", "video", "subtitles", "chapters", "csv", "debrief", "events"]
    task = finished(stocked, stocked.post("/api/cases/1/exports", json={"kinds": kinds, "end": 6}).json())
    assert (task["error"], len(task["made"])) == (None, len(kinds))
    for name in task["made"]:
        download = stocked.get(f"/api/cases/1/exports/{name}")
        assert download.headers["content-disposition"].startswith('attachment; filename="case-1-')
    stocked.delete("/api/cases/1")
    assert stocked.get(f"/api/cases/1/exports/{name}").status_code == 404


def test_a_failure_is_one_line_of_json(stocked):
    for status, cause, method, path, body in (
        (404, "no case '99'", "GET", "/api/cases/99", None),
        (422, "case: ", "GET", f"/api/cases/{10**30}", None),
        (422, "time: ", "GET", "/api/cases/1/frame?time=nan", None),
        (400, "not within", "GET", "/api/cases/1/frame?time=999", None),
        (404, "proxy", "GET", "/api/cases/2/video", None),
        (404, "no such export", "GET", "/api/cases/1/exports/%2e%2e", None),
        (404, "no such stream", "GET", "/api/live/99/events", None),
        (422, "date: ", "PATCH", "/api/cases/1", {"date": "yesterday"}),
        (422, "year, month and day", "PATCH", "/api/cases/1", {"date": 0}),
        (422, "time: ", "POST", "/api/cases/1/comments", {"time": False, "text": "a"}),
        (400, "must end after", "POST", "/api/cases/1/exports", {"kinds": ["csv"], "start": 5, "end": 4}),
        (405, "Not Allowed", "DELETE", "/api/cases/1/corrections/fix", None),
        (400, "no phase starts", "POST", "/api/cases/1/corrections/boundary", {"lane": "phase", "at": 7, "to": 8}),
    ):
        reply = stocked.request(method, path, json=body)
        assert (reply.status_code, cause in reply.json()["detail"]) == (status, True), reply.text
    assert stocked.post("/api/cases/1/masks", content="[" * 500_000, headers=JSON).status_code == 400
    assert stocked.put("/api/cases/1").headers["allow"] == "GET, PATCH, DELETE, HEAD"


def test_every_failure_is_described_as_it_is_sent(empty):
    described = empty.get("/openapi.json").json()
    assert "HTTPValidationError" not in described["components"]["schemas"]
    replies = described["paths"]["/api/cases/{case}/frame"]["get"]["responses"]
    assert list(replies["200"]["content"]) == ["image/jpeg"]
    assert all("Failure" in str(replies[status]["content"]["application/json"]) for status in ("401", "404", "422"))


def test_only_so_many_tasks_run_at_once():
    tasks, release = Tasks(), threading.Event()
    started = [tasks.start("proxy", case, lambda _: release.wait(60)) for case in range(8)]
    assert tasks.start("proxy", 0, list) is started[0]
    with pytest.raises(Busy, match="under way"):
        tasks.start("export", 0, list)
    release.set()
    tasks.end()


@pytest.mark.parametrize(("fault", "cause"), [(None, "needs 3 corrected cases"), (KeyError, "unexpected failure")])
def test_a_background_failure_reaches_the_page(stocked, monkeypatch, fault, cause):
    def fail(*_):
        raise fault

    if fault:
        monkeypatch.setattr(teaching, "train_from_corrections", fail)
    assert cause in finished(stocked, stocked.post("/api/trials", json={"procedure": "Peg transfer"}).json())["error"]
