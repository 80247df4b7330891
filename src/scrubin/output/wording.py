"""How events read, wherever they are shown."""

from scrubin.events import State, Words

_SHORTEST_CUE, _READING_WORDS_A_SECOND = 3.0, 2.0


def timestamp(seconds: float, point: str = ".") -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{point}{milliseconds:03}"


def stage_name(state: State) -> str:
    return " / ".join(name.replace("_", " ") for name in (state.phase, state.step) if name)


def caption(words: Words) -> str:
    text = "".join(character for character in " ".join(words.text.split()) if character.isprintable())
    return text if words.grounded else f"[not grounded] {text}"


def read_by(words: Words) -> float:
    """When a caption has been shown long enough to read."""
    return words.start + max(_SHORTEST_CUE, len(words.text.split()) / _READING_WORDS_A_SECOND)
