"""The options of every command that uses a text or speech model."""

from typing import Annotated

from typer import Option

TextModelName = Annotated[
    str | None,
    Option(
        "--text-model",
        metavar="DIR|HUB_ID|NAME",
        help="A text model to run here, or its name at --endpoint. Default: SmolLM2-1.7B-Instruct.",
    ),
]
Endpoint = Annotated[
    str | None,
    Option(
        "--endpoint",
        metavar="URL",
        help="Send the text to this OpenAI-compatible server. Its key: the variable SCRUBIN_API_KEY.",
    ),
]
SpeechModel = Annotated[
    str | None, Option(metavar="NAME|DIR|HUB_ID", help="tiny, base, small, turbo, or another Whisper.")
]
AutoDevice = Annotated[str | None, Option(metavar="NAME", help="cpu, cuda, cuda:N, mps or auto (the default).")]
