"""Runs the baselines and adds their wording to a feedback table. Each one's result is cached."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from scrubin.errors import ScrubinError
from scrubin.evaluation.feedback.lines import Line
from scrubin.evaluation.viewer import Viewer, open_viewer
from scrubin.hub import Pretrained
from scrubin.storage import appearing_whole, cache_folder, fingerprint, stamp

from .clips import Videos
from .prefix import prefix
from .prompted import prompted
from .question_answering import question_answering

PROMPTED, TUNED, PREFIX = "prompted VLM", "LoRA-tuned VLM", "prefix into GPT-2"


@dataclass(frozen=True)
class Plan:
    """The defaults are small stand-ins for a CPU. The paper's sizes are beside them."""

    vlm: str = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"  # GPT-4o when prompted, Llama 3.2 11B when tuned
    endpoint: str = ""
    endpoint_model: str = ""
    """With `endpoint`, prompted in place of `vlm`."""
    side: int = 192
    prompted_frames: int = 3  # 10
    tuned_frames: int = 2  # 10
    tuned_epochs: int = 1  # 3
    encoder: str = "facebook/dinov2-small"  # SurgVLP's ResNet-50
    decoder: str = "distilbert/distilgpt2"  # GPT-2
    prefix_epochs: int = 5  # 30
    tunes_encoder: bool = False  # True
    seed: int = 0

    def models(self) -> dict[str, str]:
        return {role: str(Pretrained.named(getattr(self, role)).pinned()) for role in ("vlm", "encoder", "decoder")}


def with_baselines(training: Sequence[Line], test: Sequence[Line], videos: Videos, plan: Plan) -> list[Line]:
    """The test lines, with the baselines as their first conditions."""
    if both := {line.case.casefold() for line in training} & {line.case.casefold() for line in test}:
        raise ScrubinError(f"case {min(both)} is on both sides of the split")

    def viewer() -> Viewer:
        return Viewer(plan.vlm, side=plan.side)

    def ask() -> list[str]:
        model = open_viewer(plan.endpoint_model, plan.endpoint) if plan.endpoint else viewer()
        return prompted(model, test, videos, plan.prompted_frames)

    data = (training, test, videos)
    runs = {
        PROMPTED: ask,
        TUNED: lambda: question_answering(viewer(), *data, plan.tuned_frames, plan.tuned_epochs, plan.seed),
        PREFIX: lambda: prefix(
            *map(Pretrained.named, (plan.encoder, plan.decoder)),
            *data,
            plan.prefix_epochs,
            plan.tunes_encoder,
            plan.seed,
        ),
    }
    inputs = (
        [[replace(line, said={}) for line in side] for side in (training, test)],
        sorted(map(stamp, videos.values())),
    )
    said = {}
    for name, run in runs.items():
        path = cache_folder() / "baselines" / f"{fingerprint(name, plan, plan.models(), inputs)}.json"
        if not path.exists():
            texts = run()
            with appearing_whole(path) as draft:
                draft.write_text(json.dumps(texts))
        said[name] = json.loads(path.read_text())
    return [
        replace(line, said={name: said[name][row] for name in said} | dict(line.said)) for row, line in enumerate(test)
    ]
