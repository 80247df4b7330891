"""Files that are too large or too long, or that point at something else."""

import os
import socket
import struct
import zlib

import cv2
import pytest
from support.media import flat, write_video

from scrubin import ScrubinError
from scrubin.video import folder
from scrubin.video.folder import read_image
from scrubin.video.sources import open_source
from scrubin.video.windows import Window, windows

HOUR = 3600
PLAYLISTS = {
    "concat": "ffconcat version 1.0\nfile other.ts\n",
    "hls": "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.ts\n#EXT-X-ENDLIST\n",
    "remote hls": "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://127.0.0.1:{port}/a.ts\n#EXT-X-ENDLIST\n",
}


def seconds_seen(source):
    return [item.second for item in windows(open_source(source)) if isinstance(item, Window)]


@pytest.mark.parametrize("name", ["a.m3u8", "a.mp4", "1.jpg"])
@pytest.mark.parametrize("kind", PLAYLISTS)
def test_a_playlist_reaches_neither_another_file_nor_the_network(tmp_path, kind, name):
    write_video(tmp_path / "other.ts", [flat(50)] * 10)
    with socket.create_server(("127.0.0.1", 0)) as server:
        (tmp_path / name).write_text(PLAYLISTS[kind].format(port=server.getsockname()[1]))
        for read in (open_source, lambda path: read_image(path, 960)):
            with pytest.raises(ScrubinError, match=name):
                read(tmp_path / name)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("name", ["concat:b.mkv|b.mkv", "pipe:0", "file:b.mkv", "-i"])
def test_a_file_named_like_a_protocol_is_only_a_file(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    write_video(tmp_path / "b.mkv", [flat(50)] * 30)
    write_video(tmp_path / "a.mkv", [flat(50)] * 10).rename(name)
    assert seconds_seen(name) == [0]


def test_an_image_named_like_a_pattern_is_only_itself(tmp_path):
    for name, level in (("1.jpg", 200), ("%d.jpg", 50)):
        cv2.imwrite(str(tmp_path / name), flat(level))
    assert read_image(tmp_path / "%d.jpg", 960).mean() == pytest.approx(50, abs=2)


def test_a_recording_of_more_than_a_day_is_refused_before_it_is_read(tmp_path):
    def hours(name, count):
        return write_video(tmp_path / name, [flat(50)] * count, codec="ffv1", times=[HOUR * n for n in range(count)])

    half = hours("half.mkv", 14)
    assert seconds_seen(half) == [HOUR * n for n in range(14)]
    for source in (hours("long.mkv", 30), [half, half]):
        with pytest.raises(ScrubinError, match="more than 24 hours"):
            open_source(source)


def test_a_leap_to_the_calendars_time_is_a_restart(tmp_path):
    times = [0, *(1.8e9 + index / 2 for index in range(5))]
    assert seconds_seen(write_video(tmp_path / "a.mkv", [flat(50)] * 6, 2, "ffv1", times=times)) == [0, 1, 2]


@pytest.mark.parametrize("tag", [b"999999:00:02.00000", b"two seconds or so."])
def test_a_length_that_cannot_be_true_is_ignored(tmp_path, tag):
    path = write_video(tmp_path / "a.mkv", [flat(50)] * 20, codec="ffv1")
    assert b"00:00:02.000000000" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"00:00:02.000000000", tag))
    assert [type(item) for item in windows(open_source(path))] == [Window] * 2


@pytest.mark.parametrize(("side", "message"), [(9000, "9000x9000 is larger than 8K"), (60000, "1.png")])
def test_a_huge_image_is_refused_by_its_header(tmp_path, side, message):
    content = bytearray(cv2.imencode(".png", flat(0))[1])
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "1.png").write_bytes(content)
    with pytest.raises(ScrubinError, match=message):
        open_source(tmp_path, 1)


def test_a_pipe_among_the_images_is_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "1.png")
    with pytest.raises(ScrubinError, match="not an ordinary file"):
        open_source(tmp_path, 1)


def test_a_folder_has_a_most_files(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "MOST_FILES", 2)
    for number in range(3):
        (tmp_path / f"{number}.png").touch()
    with pytest.raises(ScrubinError, match="more than 2 files"):
        open_source(tmp_path, 1)
