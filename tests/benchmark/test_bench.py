import pytest
from support import toy
from support.media import write_lossless

import scrubin
from scrubin.benchmark.run import Timings


def test_every_stage_is_timed(toy_pack, tmp_path):
    timings = scrubin.bench(write_lossless(tmp_path / "a.mkv", toy.operation(0)), toy_pack, stock_seconds=0)
    assert list(timings.stages) == ["reading", "perception", "narration"]
    assert (timings.video_seconds, timings.stock, timings.speedup) == (12, None, None)


def test_ratios_are_against_the_stock_loop():
    measured = {
        "video_seconds": 1,
        "device": "cpu",
        "load_seconds": 1,
        "stages": {},
        "latency_p50": None,
        "latency_p99": None,
    }
    report = Timings(**measured, pipeline=0.1, stock=3, equal_work=1.5).model_dump()
    assert (report["speedup"], report["equal_work_speedup"]) == pytest.approx((30, 2))
