"""Spares the decoder the pictures that are not used, and that no used picture leans on."""

import math
from collections import deque
from collections.abc import Iterator
from typing import Any, TypeAlias

import av

from scrubin.video.frames import Sampler

Packet: TypeAlias = "av.Packet[Any]"

_IDR_UNITS = {"h264": "5", "hevc": "19-20"}  # The NAL unit types at which these decoders start afresh.
_PLAIN_KEY_FRAMES = {"vp8", "vp9", "ffv1"}
_PROGRESSIVE = 1  # FFmpeg's field order. The higher ones are interlaced.
_MOST_HELD = 120  # Packets: half a second at 240 frames a second.


class Skipping:
    """A packet is spare when an earlier one of its slot has come, and is then decoded only if it is a reference.

    Once its slot's frame has been taken, it is held back instead, and is dropped if the decoder starts afresh before
    a packet that is needed. Until then it may have to stand in for a damaged frame.
    """

    def __init__(self, stream: av.VideoStream, sampler: Sampler, is_live: bool) -> None:
        self.latest_spare = -math.inf
        self._stream, self._codec, self._sampler = stream, stream.codec_context, sampler
        self._most_held = 0 if is_live else _MOST_HELD  # Catching up on held packets would be lag.
        self._held: list[Packet] = []
        self._recent: deque[float] = deque(maxlen=8)

    def to_decode(self, packet: Packet, time: float | None) -> Iterator[Packet]:
        """What to decode now that `packet` has come, with the decoder set for each. Without a `time` it is needed."""
        is_spare = False
        if time is not None:
            if self._held and self._starts_afresh(packet):
                self._held.clear()
            is_spare = self._note(time)
            if is_spare and not self._sampler.wants(time) and self._may_hold(packet):
                self._held.append(packet)
                return
        held, self._held = self._held, []
        self._codec.skip_frame = "NONREF"
        yield from held
        self._codec.skip_frame = "NONREF" if is_spare else "DEFAULT"
        yield packet

    def _note(self, time: float) -> bool:
        """Whether the packet at `time` is spare."""
        slots = self._sampler.slots
        is_spare = any(earlier < time and slots(earlier) == slots(time) for earlier in self._recent)
        self._recent.append(time)
        if is_spare:
            self.latest_spare = max(self.latest_spare, time)
        return is_spare

    def _may_hold(self, packet: Packet) -> bool:
        may_bring_settings = packet.is_keyframe and self._codec.name in _IDR_UNITS  # Later key frames may rely on them.
        return len(self._held) < self._most_held and not may_bring_settings

    def _starts_afresh(self, packet: Packet) -> bool:
        """In doubt, it does not."""
        if not packet.is_keyframe:
            return False
        if self._codec.codec.intra_only or self._codec.name in _PLAIN_KEY_FRAMES:
            return True
        # An interlaced picture's second field may come in a packet of its own.
        return self._codec.name in _IDR_UNITS and self._codec.field_order <= _PROGRESSIVE and self._is_idr(packet)

    def _is_idr(self, packet: Packet) -> bool:
        """Other key frames, of an open group or a gradual refresh, still lean on earlier pictures."""
        try:
            only_idr = av.BitStreamFilterContext(
                f"filter_units=pass_types={_IDR_UNITS[self._codec.name]}", self._stream
            )
            return bool(only_idr.filter(av.Packet(bytes(packet))))  # A copy, as the filter empties what it is given.
        except av.FFmpegError:
            return False
