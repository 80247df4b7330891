"""Shows a benchmark's timings."""

from rich.table import Column, Table

from scrubin.benchmark.run import Timings


def table(timings: Timings) -> Table:
    title = f"{timings.video_seconds:.0f} s of video on {timings.device}"
    caption = f"Loaded in {timings.load_seconds:.1f} s"
    if timings.latency_p50 and timings.latency_p99:
        caption += f"; latency p50 {timings.latency_p50:.3f} s, p99 {timings.latency_p99:.3f} s"
    shown = Table(
        "",
        Column("ms a second of video", justify="right"),
        Column("Against stock", justify="right"),
        title=f"{title}, simulated" if timings.simulated else title,
        caption=caption,
    )
    for name, cost, speedup in (
        *((f"  {stage}", cost, None) for stage, cost in timings.stages.items()),
        ("Pipeline", timings.pipeline, timings.speedup),
        ("Equal work", timings.equal_work, timings.equal_work_speedup),
        ("Stock loop (CPU)", timings.stock, None),
    ):
        if cost is not None:
            shown.add_row(name, f"{1000 * cost:,.0f}", f"{speedup:.1f}x" if speedup else "")
    return shown
