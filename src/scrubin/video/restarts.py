"""Tells the packets at which a decoder starts afresh, so that what led up to them need not be decoded."""

from collections.abc import Callable
from typing import Any, TypeAlias

import av

Packet: TypeAlias = "av.Packet[Any]"

_IDR_UNITS = {"h264": "5", "hevc": "19-20"}
_PLAIN_KEY_FRAMES = {"vp8", "vp9", "ffv1"}
_PROGRESSIVE = 1


def restart_test(stream: av.VideoStream) -> Callable[[Packet], bool]:
    """In doubt, a packet is no restart."""
    context = stream.codec_context
    if context.codec.intra_only or context.name in _PLAIN_KEY_FRAMES:
        return lambda packet: packet.is_keyframe
    # An interlaced picture's second field may come in a packet of its own.
    if context.name not in _IDR_UNITS or context.field_order > _PROGRESSIVE:
        return lambda _: False

    def is_idr(packet: Packet) -> bool:
        """Their other key frames, of an open group or a gradual refresh, still lean on earlier pictures."""
        try:
            only_idr = av.BitStreamFilterContext(f"filter_units=pass_types={_IDR_UNITS[context.name]}", stream)
            return bool(only_idr.filter(av.Packet(bytes(packet))))  # A copy, as the filter empties what it is given.
        except av.FFmpegError:
            return False

    return lambda packet: packet.is_keyframe and is_idr(packet)
