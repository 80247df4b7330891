"""Finds the stretches of a sound track in which somebody speaks, with Silero's detector."""

from collections.abc import Iterable, Iterator

import numpy as np
import torch

from scrubin.speech.sound import RATE, Sound

LONGEST_UTTERANCE = 28.0  # Seconds, so that one fits in Whisper's window.
_PAUSE = 0.5  # Seconds of silence that end an utterance.
_MARGIN = 0.25  # The detector is late for soft first sounds and early for soft last ones.
_MOST_GAIN = 30.0
_PIECE = 64 * 512  # Two seconds, in the detector's own frames.


class VoiceDetector:
    def __init__(self) -> None:
        threads = torch.get_num_threads()
        import silero_vad

        torch.set_num_threads(threads)  # Importing it leaves PyTorch with one.
        self._model = silero_vad.load_silero_vad(sequence=True)
        self._detect = silero_vad.get_speech_timestamps_from_probs

    def utterances(self, blocks: Iterable[Sound]) -> Iterator[Sound]:
        """The end of each block is heard again with the next, so that no word is cut where they meet."""
        held = Sound(0.0, np.zeros(0, np.float32))
        for block in blocks:
            if abs(block.start - held.end) > 1 / RATE:
                yield from (held.cut(*span) for span in self._spans(held))
                held = block
            else:
                held = Sound(held.start, np.concatenate([held.samples, block.samples]))
            settled = max(0, len(held.samples) - RATE)
            for first, last in self._spans(held):
                if last > settled:
                    settled = min(first, settled)
                    break
                yield held.cut(first, last)
            held = held.cut(settled)
        yield from (held.cut(*span) for span in self._spans(held))

    def _spans(self, sound: Sound) -> list[tuple[int, int]]:
        if not sound.samples.any():
            return []
        loud = float(np.quantile(np.abs(sound.samples[::8]), 0.999))
        samples = sound.samples * (0.5 / min(max(loud, 0.5 / _MOST_GAIN), 0.5))  # It misses a distant voice.
        # It also grows deaf to a voice that never pauses, so it listens a second time in pieces, afresh for each.
        pieces = np.split(samples, range(_PIECE, len(samples), _PIECE))
        afresh = np.concatenate([self._model.audio_forward(piece) for piece in pieces])
        found = self._detect(
            np.maximum(self._model.audio_forward(samples), afresh),
            audio_length_samples=len(samples),
            threshold=0.4,
            min_speech_duration_ms=150,  # "No" and "stop" matter.
            max_speech_duration_s=LONGEST_UTTERANCE,
            min_silence_duration_ms=1000 * _PAUSE,
            speech_pad_ms=1000 * _MARGIN,
        )
        return [(int(span["start"]), int(span["end"])) for span in found]
