"""A pack's models, loaded once and shared by any number of streams."""

from pathlib import Path
from typing import Literal, get_args

from scrubin.errors import ScrubinError
from scrubin.narration.cache import Decoder
from scrubin.narration.narrator import Voice
from scrubin.narration.sequence import Layout, load_tokenizer
from scrubin.narration.tuned import TunedDecoder
from scrubin.narration.weights import Tables
from scrubin.pack import HEADS, NARRATOR, Pack
from scrubin.perception.calibration import Calibration
from scrubin.perception.sight import Eye
from scrubin.perception.tuned import tuned_eye
from scrubin.prepare import prepared

Runtime = Literal["tuned", "reference"]


class Engine:
    """`runtime` is `tuned` (int8 on ONNX Runtime) or `reference` (PyTorch float32).

    With `narrate=False` the language model is not loaded, and there are no `state` or `words` events.
    """

    def __init__(self, pack: str | Path | Pack, runtime: Runtime = "tuned", narrate: bool = True) -> None:
        if runtime not in get_args(Runtime):
            raise ScrubinError(f"unknown runtime {runtime!r}; choose from: {', '.join(get_args(Runtime))}")
        self.pack = pack if isinstance(pack, Pack) else Pack.open(pack)
        self.runtime = runtime
        self.calibration = Calibration.of(self.pack)
        self.eye = self._eye()
        self.voice = self._voice() if narrate else None

    @property
    def models(self) -> dict[str, str]:
        about = self.pack.about
        return {"encoder": str(about.encoder.model)} | ({"narrator": str(about.narrator.model)} if self.voice else {})

    def _eye(self) -> Eye:
        if self.runtime == "tuned":
            return tuned_eye(prepared(self.pack, HEADS))
        from scrubin.perception.reference import reference_eye

        return reference_eye(self.pack)

    def _voice(self) -> Voice:
        about, tables = self.pack.about, Tables.of(self.pack)
        decoder: Decoder
        if self.runtime == "tuned":
            folder = prepared(self.pack, NARRATOR)
            decoder = TunedDecoder(folder)
        else:
            from scrubin.narration.reference import ReferenceDecoder

            folder = about.narrator.model.folder("tokenizer.json")
            decoder = ReferenceDecoder(folder, self.pack.tensors(NARRATOR))
        return Voice(
            about, decoder, tables, Layout(about.procedure, load_tokenizer(folder), tables.base_tokens.tolist())
        )
