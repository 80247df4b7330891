"""The prompt format of each family of pretrained video-language models."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Dialect:
    """A turn is `user`, a stamp and pictures for each window, the question, then `reply`, the words and `stop`."""

    opening: str
    user: str
    stamp: str
    before_picture: str
    after_picture: str
    reply: str
    stop: str
    longest_reply: int = 48
    is_continuous: bool = False
    """Tuned to say a few words each second, having been asked once. The rest are asked for a sentence now and then."""
    first_windows: int = 1
    """How many seconds of video the first turn holds."""
    grid_only_first: bool = False
    """Whether pictures after the first turn's stand in a line, without rotary grids."""
    marks_states: bool = False
    state_marks: tuple[str, str] = ("<|box_start|>", "<|box_end|>")
    """Special tokens that narration has no other use for, so that no text can imitate a state."""

    def trained(self) -> "Dialect":
        """As it is after `scrubin train`: a turn for each second."""
        return replace(
            self, marks_states=True, is_continuous=True, first_windows=1, grid_only_first=False, longest_reply=20
        )


STILL_TALKING = "..."
"""How LiveCC and StreamingVLM end each second's words."""

_QWEN = Dialect(
    opening="",
    user="<|im_start|>user\n",
    stamp="<{middle:.1f} seconds>",
    before_picture="<|vision_start|>",
    after_picture="<|vision_end|>",
    reply="<|im_end|>\n<|im_start|>assistant\n",
    stop="<|im_end|>\n",
)
_SYSTEM = "<|im_start|>system\nYou are a helpful assistant.<|im_end|>\n"
_STREAMING = replace(_QWEN, stamp="Time={start:.1f}-{end:.1f}s", is_continuous=True)

DIALECTS = {
    # LiveCC's released loop works out rotary grids in its first turn only; later pictures stand in a line.
    "qwen2_vl": replace(_STREAMING, opening=_SYSTEM, longest_reply=16, first_windows=3, grid_only_first=True),
    "qwen2_5_vl": replace(_STREAMING, opening=f"{_SYSTEM}<|im_start|>previous text\n<|im_end|>\n", longest_reply=20),
    "qwen3_vl": _QWEN,
    "smolvlm": Dialect(
        opening="<|im_start|>",
        user="User:",
        stamp="",
        before_picture="<fake_token_around_image><global-img>",
        after_picture="<fake_token_around_image>",
        reply="<end_of_utterance>\nAssistant:",
        stop="<end_of_utterance>\n",
        state_marks=("<issue_start>", "<issue_closed>"),
    ),
}
"""By the `model_type` of a model's configuration."""


def dialect_of(kind: str, has_adapter: bool) -> Dialect:
    return DIALECTS[kind].trained() if has_adapter else DIALECTS[kind]
