"""Films a simulated case, into a file or as it is watched."""

import io
from collections.abc import Iterator
from itertools import chain

import av
from av.container import OutputContainer
from av.video.reformatter import VideoReformatter

from scrubin.simulation.drawing import SIZE, Scene
from scrubin.simulation.script import Script
from scrubin.video.decoding import upright_rgb
from scrubin.video.frames import Frame, Sampler, Source

_FPS = 10


def add_video(container: OutputContainer) -> av.VideoStream:
    video = container.add_stream("libx264", _FPS, {"preset": "ultrafast", "crf": "24"})
    video.width, video.height = SIZE
    return video


def film(script: Script, video: av.VideoStream) -> Iterator["av.Packet[av.VideoStream]"]:
    scene = Scene(script)
    for number in range(round(script.duration * _FPS)):
        yield from video.encode(av.VideoFrame.from_ndarray(scene.frame(number / _FPS), "rgb24"))
    yield from video.encode()


class SimulatedCamera(Source):
    """The frames of the case's file, drawn as they are read. Uncompressed ones would look unfamiliar to a pack."""

    def __init__(self, script: Script) -> None:
        super().__init__(f"simulated-{script.seed}", script.duration)
        self._script = script

    def frames(self, sampler: Sampler) -> Iterator[Frame]:
        decoder, scaler = av.CodecContext.create("h264", "r"), VideoReformatter()
        with av.open(io.BytesIO(), "w", format="h264") as container:
            packets = chain(film(self._script, add_video(container)), [None])  # The last drains the decoder.
            for number, frame in enumerate(chain.from_iterable(map(decoder.decode, packets))):
                if sampler.wants(time := number / _FPS):
                    yield sampler.take(time, upright_rgb(frame, scaler, sampler.widest))
