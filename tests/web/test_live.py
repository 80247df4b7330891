"""Live streams, and how they reach many viewers."""

import asyncio
import socket
import threading
from contextlib import closing, contextmanager

import pytest
from support.ffmpeg import needs_ffmpeg
from support.rtsp import rtsp_server
from support.web import pushed, ready, serving, until, write_operation

from scrubin import ScrubinError
from scrubin.library.cases import list_cases
from scrubin.library.store import Busy
from scrubin.web.broadcast import Broadcast
from scrubin.web.streams import Streams


def test_a_stalled_viewer_holds_nobody_up_and_skips_to_the_newest_picture():
    async def watch():
        broadcast = Broadcast(asyncio.get_running_loop())
        keen, stalled = (broadcast.response().body_iterator for _ in range(2))
        await anext(keen), await anext(stalled)
        for number in range(1000):
            broadcast.send("picture", str(number), replaces=True)
            broadcast.send("words", str(number))
            assert await anext(keen) == f"event: picture\ndata: {number}\n\nevent: words\ndata: {number}\n\n".encode()
        broadcast.close()
        return b"".join([each async for each in stalled]), broadcast.viewers

    late, viewers = asyncio.run(watch())
    assert (late.count(b"picture"), late.count(b"words"), viewers) == (1, 600, 1)
    assert late.endswith(b"event: picture\ndata: 999\n\nevent: words\ndata: 999\n\nevent: end\ndata: null\n\n")


@needs_ffmpeg
def test_a_stream_is_saved_when_the_server_stops_and_its_password_is_nowhere(tmp_path, pack, caplog):
    video = write_operation(tmp_path / "camera.ts", 93)
    with rtsp_server(video, "surgeon:hunter2") as host, serving(tmp_path, pack=[pack]) as client:
        start = client.post("/api/live", json={"source": f"rtsp://surgeon:hunter2@{host}/theatre", "pack": "pegs"})
        assert start.json()["source"] == f"rtsp://{host}"
        seen = {}
        with closing(pushed(client, f"/api/live/{start.json()['id']}/events")) as events:
            while not {"picture", "observation"} <= seen.keys():
                seen.update([next(events)])
                assert not seen.get("status", {}).get("error")
        replies = [str(seen), client.get("/api/live").text, client.get("/api/cases").text, caplog.text]
    assert [case.status for case in list_cases(client.server.library)] == ["ready"]
    assert "hunter2" not in "".join(replies)
    assert not any(b"hunter2" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_only_four_streams_run_at_once_and_one_that_has_ended_makes_room():
    release = threading.Event()

    @contextmanager
    def connecting():
        release.wait(60)
        raise ScrubinError("it sent no video")
        yield

    with closing(asyncio.new_event_loop()) as loop:
        streams = Streams(loop)
        started = [streams.start("camera:0", "pegs", False, connecting()) for _ in range(4)]
        with pytest.raises(Busy, match="up to 4"):
            streams.start("camera:0", "pegs", False, connecting())
        release.set()
        started[0].stop()
        assert streams.start("camera:0", "pegs", False, connecting()).about.id == 5
        streams.end()
    assert ({each.about.error for each in started}, streams.all()) == ({"it sent no video"}, [])


def test_a_refused_stream_names_the_cause_and_the_queue_carries_on(empty, recordings):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        source = f"rtsp://127.0.0.1:{deaf.getsockname()[1]}"
        stream = empty.post("/api/live", json={"source": source, "pack": "pegs"}).json()["id"]
        assert until(lambda: empty.get(f"/api/live/{stream}").json()["error"]) == f"{source}: Connection refused"
    assert empty.get("/api/cases").json() == []
    [added] = empty.post("/api/cases", json={"paths": [str(recordings / "short.mp4")], "pack": "pegs"}).json()
    assert ready(empty, added["case"]["id"])["words"]
