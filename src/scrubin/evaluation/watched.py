"""The events that are scored: read from files, or made by the pipeline that `watch` runs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from scrubin.corpus.labels import case_name
from scrubin.corpus.marks import case_of_file
from scrubin.errors import reading
from scrubin.evaluation.leaks import pack_behind, refuse_seen, trained_on
from scrubin.evaluation.report import Data, Provenance
from scrubin.events import Event, Observation, Summary, read_events
from scrubin.pack import Pack
from scrubin.progress import progress
from scrubin.storage import appearing_whole, cache_folder, fingerprint, stamp
from scrubin.times import within_a_case
from scrubin.video.sources import open_source

Kind = TypeVar("Kind", bound=Event)


@dataclass(frozen=True)
class Watched:
    events: list[Event]
    summary: Summary | None
    pack: Pack | None
    """The one that made the events, if it is at hand."""
    end: float | None
    """How much was watched. A bare list of what was said does not tell."""

    def only(self, kind: type[Kind]) -> list[Kind]:
        return [event for event in self.events if isinstance(event, kind)]


def read_watched(path: Path, pack: Pack | None = None, with_observations: bool = False) -> Watched:
    """The pack that made the events must not have been trained on the case. `pack` may be that one."""
    with reading(path):
        if not (events := list(read_events(path))):
            raise ValueError("the file is empty")
        end = within_a_case(max(each.end for each in events))
        summaries = [each for each in events if isinstance(each, Summary)]
        if len(summaries) > 1:
            raise ValueError("it holds several runs; give each case a file of its own")
        summary = summaries[0] if summaries else None
        if summary and not summary.complete:
            raise ValueError(f"this run was stopped at {summary.end:g} s; watch the case to its end")
    maker = pack_behind(summary.pack, summary.pack_hash, pack) if summary else None
    case = case_of_file(path)
    if maker:
        refuse_seen(maker.about.name, trained_on(maker, [case]))
    elif summary and summary.trained_on_case and case_name(summary.case) == case:
        refuse_seen(summary.pack, [case])
    # Observations take nearly all the memory. A run that was killed has them, but no summary.
    rest: list[Event] = [each for each in events if not isinstance(each, Observation)]
    is_timed = summary or len(rest) < len(events)
    return Watched(events if with_observations else rest, summary, maker, end if is_timed else None)


def write_events(path: Path, events: Iterable[Event]) -> None:
    with appearing_whole(path) as draft:
        draft.write_text("".join(f"{event.model_dump_json()}\n" for event in events), encoding="utf-8")


def watch_cases(pack: Pack, videos: Mapping[str, Path], titles: Mapping[str, str | None]) -> dict[str, Path]:
    """Each case's file of events. They are kept in the cache, so a run resumes."""
    from scrubin.engine import Engine
    from scrubin.pipeline import Pipeline

    refuse_seen(pack.about.name, trained_on(pack, videos))
    (folder := cache_folder() / "watched").mkdir(mode=0o700, parents=True, exist_ok=True)
    engine, paths = None, {}
    for case, video in progress(videos.items(), f"Watching with {pack.folder.name}"):
        with reading(video):
            paths[case] = folder / f"{fingerprint(version('scrubin'), pack.hash, stamp(video), titles[case])}.jsonl"
        if not paths[case].exists():
            engine = engine or Engine(pack)
            write_events(paths[case], Pipeline(open_source(video), engine, titles[case]).events())
    return paths


def traced(systems: Mapping[str, Iterable[Watched]], seed: int) -> tuple[Provenance, Data]:
    """The packs and models that the runs' summaries name, and whether they mark the data as simulated."""
    summaries = [(name, run.summary) for name, runs in systems.items() for run in runs if run.summary]
    record = Provenance.listing(
        [(name, each.pack_hash) for name, each in summaries if each.pack_hash],
        [(f"{name} {role}", model) for name, each in summaries for role, model in each.models.items()],
        seed,
    )
    return record, "simulated" if any(each.simulated for _, each in summaries) else "unstated"
