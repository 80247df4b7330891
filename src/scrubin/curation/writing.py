"""Writes a corpus's files from the curated recordings."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import tomli_w

from scrubin.corpus.splits import split_videos
from scrubin.corpus.store import FORMAT_VERSION, MANIFEST, SENTENCES, VIDEOS, Corpus, Utterance
from scrubin.curation.curator import Curated
from scrubin.curation.livecc import write_livecc
from scrubin.pages import write_page
from scrubin.storage import appearing_whole

REPORT = "report.html"


@dataclass
class Curation:
    """What `curate` did. `failures` gives the reason for each file that it could not use."""

    folder: Path
    videos: int = 0
    sentences: int = 0
    kept: int = 0
    corrected: int = 0
    failures: dict[Path, str] = field(default_factory=dict)


def _changes(sentence: Utterance) -> Iterator[tuple[str, str]]:
    """Piece by piece, what was heard and what stands now."""
    old, new = (sentence.heard or sentence.text).split(), sentence.text.split()
    for _, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        yield " ".join(old[old_start:old_end]), " ".join(new[new_start:new_end])


def write_toml(path: Path, tables: dict[str, Any]) -> None:
    with appearing_whole(path) as draft:
        draft.write_text(tomli_w.dumps(tables), encoding="utf-8")


def write_corpus(result: Curation, each_curated: Callable[[], Iterator[Curated]], models: dict[str, str]) -> Corpus:
    """Goes through the recordings several times, so as to hold only one in memory. Counts them in `result`."""
    folder, videos = result.folder, split_videos([each.video for each in each_curated()])
    with appearing_whole(folder / SENTENCES) as draft, draft.open("w", encoding="utf-8") as file:
        for sentence in (sentence for each in each_curated() for sentence in each.sentences):
            print(sentence.model_dump_json(), file=file)
            result.sentences += 1
            result.kept += sentence.kind == "action"
            result.corrected += sentence.heard is not None
    with appearing_whole(folder / VIDEOS) as draft:
        draft.write_text("".join(f"{video.model_dump_json()}\n" for video in videos), encoding="utf-8")
    write_toml(folder / MANIFEST, {"format_version": FORMAT_VERSION, "models": models})
    result.videos, corpus = len(videos), Corpus(folder)
    for split in ("train", "test"):
        with appearing_whole(folder / f"livecc-{split}.jsonl") as draft:
            write_livecc(corpus, split, draft)
    curated = (each.model_copy(update={"video": video}) for each, video in zip(each_curated(), videos, strict=True))
    template = Path(__file__).with_name(REPORT)
    write_page(folder / REPORT, template, result=result, curated=curated, models=models, changes=_changes)
    return corpus
