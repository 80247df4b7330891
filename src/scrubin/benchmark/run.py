"""`scrubin bench`: our pipeline, its stages and the stock loop, timed in one run."""

from pathlib import Path
from time import perf_counter

from pydantic import BaseModel, computed_field

from scrubin.api import chosen_pack
from scrubin.backbones.backbone import Backbone
from scrubin.coaching.coach import Coach, open_coach
from scrubin.engine import Engine
from scrubin.errors import ScrubinError
from scrubin.events import Summary
from scrubin.pipeline import Pipeline
from scrubin.video.file import VideoFiles
from scrubin.video.windows import windows


class Timings(BaseModel):
    """Costs are seconds of compute for each second of video."""

    video_seconds: float
    device: str
    simulated: bool = False
    load_seconds: float
    stages: dict[str, float]
    """Timed one after the other. In `pipeline`, reading overlaps the rest."""
    pipeline: float
    latency_p50: float | None
    latency_p99: float | None
    stock: float | None = None
    equal_work: float | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def speedup(self) -> float | None:
        return self.stock and self.stock / self.pipeline

    @computed_field  # type: ignore[prop-decorator]
    @property
    def equal_work_speedup(self) -> float | None:
        return self.stock and self.equal_work and self.stock / self.equal_work


def _stage_seconds(video: Path, engine: Engine, coach: Coach | None) -> dict[str, float]:
    source = VideoFiles([video])
    pipeline, began = Pipeline(source, engine, coach=coach), perf_counter()
    for window in windows(source, motion=coach is not None):
        list(pipeline.step(window))
    return {"reading": perf_counter() - began - sum(pipeline.spent.values()), **pipeline.spent}


def bench(
    video: str | Path,
    pack: str | Path | None = None,
    *,
    model: str | Path | None = None,
    coach: bool = False,
    device: str | None = None,
    reference: bool = False,
    stock_seconds: int = 8,
    equal_work: bool = False,
) -> Timings:
    """Runs the whole video twice, and the stock loop on its first `stock_seconds`."""
    video = Path(video)
    opened, source = chosen_pack(pack, model), VideoFiles([video])
    if (source.duration or 1) < 1 or (equal_work and not stock_seconds):
        raise ScrubinError("a benchmark needs at least a second of video, and --equal-work needs the stock loop")
    began = perf_counter()
    # A coach serves one pass.
    stages_coach, pipeline_coach = (open_coach(opened, device=device) if coach else None for _ in range(2))
    engine = Engine(opened, model=model, device=device, reference=reference)
    load_seconds = perf_counter() - began
    stages = _stage_seconds(video, engine, stages_coach)
    *_, summary = Pipeline(source, engine, coach=pipeline_coach).events()
    assert isinstance(summary, Summary)
    timings = Timings(
        video_seconds=summary.video_seconds,
        device=engine.device,
        simulated=summary.simulated,
        load_seconds=load_seconds,
        stages={stage: seconds / summary.video_seconds for stage, seconds in stages.items()},
        pipeline=summary.compute_seconds / summary.video_seconds,
        latency_p50=summary.latency_p50,
        latency_p99=summary.latency_p99,
    )
    if stock_seconds:
        from scrubin.benchmark import stock

        if equal_work:
            backbone = Engine(model=stock.MODEL, device=engine.device, reference=reference).voice
            assert isinstance(backbone, Backbone)
            timings.equal_work = stock.equal_work(video, stock_seconds, backbone)
        timings.stock = stock.stock(video, stock_seconds)
    return timings
