"""Makes and reads the videos that tests use."""

from fractions import Fraction
from itertools import islice

import av
import numpy as np


def write_video(
    path,
    images,
    fps=10,
    codec="libx264",
    pix_fmt="yuv420p",
    times=None,
    options=None,
    rotation=0,
    container_options=None,
):
    with av.open(f"file:{path}", "w", container_options=container_options or {}) as container:
        stream = container.add_stream(codec, rate=fps, options=options or {})
        stream.height, stream.width = images[0].shape[:2]
        stream.pix_fmt = pix_fmt
        if rotation:
            stream.set_display_rotation(rotation)
        if times:
            stream.codec_context.time_base = Fraction(1, 1000)
        for index, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")
            frame.pts = round(times[index] * 1000) if times else index
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def write_lossless(path, images, fps=2):
    return write_video(path, images, fps, "ffv1", "bgr0")


def read_video(path, step=1, count=None):
    with av.open(str(path)) as container:
        frames = islice(container.decode(video=0), 0, count and count * step, step)
        return [frame.to_ndarray(format="rgb24") for frame in frames]


def clip_frames(data, name, seconds=None):
    """Two a second, near enough."""
    return read_video(data / "clips" / f"{name}.mp4", 12, seconds and 2 * seconds)


def flat(level, size=(64, 96)):
    return np.full((*size, 3), level, np.uint8)


def colour_bars(size=(480, 854)):
    colours = np.array([(1, 1, 1), (1, 1, 0), (0, 1, 1), (0, 1, 0), (1, 0, 1), (1, 0, 0), (0, 0, 1)], np.uint8) * 191
    return np.tile(colours[np.arange(size[1]) * 7 // size[1]], (size[0], 1, 1))


def of_type(events, *types):
    return [event for event in events if event.type in types]
