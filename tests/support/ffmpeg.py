"""The ffmpeg program, as a sender of real streams and a maker of awkward files."""

import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="the ffmpeg program is not installed")
_QUIET = ["ffmpeg", "-nostdin", "-loglevel", "error", "-y"]


def convert(*arguments):
    subprocess.run([*_QUIET, *map(str, arguments)], check=True, timeout=120)


def free_port(kind=socket.SOCK_DGRAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def sending(video, *destination):
    """Plays `video` at its own pace, for half a minute at most."""
    arguments = ["-re", "-stream_loop", "-1", "-i", str(video), "-t", "30", "-c", "copy", *destination]
    with subprocess.Popen([*_QUIET, *arguments], stderr=subprocess.DEVNULL) as sender:
        try:
            yield sender
        finally:
            sender.kill()
