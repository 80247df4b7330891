"""What each system said of each case: a pack, saved events or transcripts, or an offline captioner."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from unicodedata import normalize

from pydantic import BaseModel

from scrubin.errors import ScrubinError
from scrubin.evaluation.cases import files_for, rows_by
from scrubin.evaluation.judging.judge import UNTITLED
from scrubin.evaluation.narration.references import Clip, Reference, Spoken, read_spoken, videos_of
from scrubin.evaluation.stills import stills
from scrubin.evaluation.watched import Watched, read_watched, watch_cases
from scrubin.events import Words
from scrubin.language.model import Prompt, Question, TextModel
from scrubin.pack import MANIFEST, Pack, bundled_packs
from scrubin.progress import progress
from scrubin.speech.formats import SUFFIXES
from scrubin.speech.transcript import NoSpeech, Word

CAPTION = Prompt(
    "These frames are from one short stretch of the operation. In one or two sentences, say which instrument does "
    "what to which structure."
)
_LONGEST_CAPTION = 64  # Tokens.
_LONGEST_SENTENCE, _PAUSE = 25, 2.0  # Words and seconds. Some narrators never write a full stop.
_OVERRUN = 5.0  # Seconds by which a transcript may outlast its video.


@dataclass(frozen=True)
class Narration:
    sentences: Mapping[str, list[Spoken]]
    """By case."""
    runs: Mapping[str, Watched] = field(default_factory=dict)
    pack: Pack | None = None
    failed: frozenset[Clip] = frozenset()
    """Clips for which a captioner gave no usable reply. That is not silence."""


def _ends_sentence(words: list[Word], next_start: float) -> bool:
    return words[-1].text[-1] in ".!?" or len(words) >= _LONGEST_SENTENCE or next_start - words[-1].end >= _PAUSE


def _sentences(run: Watched) -> Iterator[Spoken]:
    words: list[Word] = []
    for event in run.only(Words):
        for text in normalize("NFC", event.text).split():
            if words and _ends_sentence(words, event.start):
                yield Spoken.of(words)
                words = []
            words.append(Word(text=text, start=event.start, end=event.end))
    if words:
        yield Spoken.of(words)


def _transcribed(path: Path) -> list[Spoken]:
    try:
        return read_spoken(path)
    except NoSpeech:
        return []


def narration_of(system: str | Path, references: Sequence[Reference], given: Pack | None) -> Narration:
    """A pack is told only the title. Saved events are refused if `given` made them and was trained on the case."""
    place, cases, pack = Path(system), [each.case for each in references], None
    if system in bundled_packs() or (place / MANIFEST).is_file():
        pack, titles = Pack.open(system), {each.case: each.title for each in references}
        files = watch_cases(pack, videos_of(references, f"the pack {system}"), titles)
    elif place.is_file() and len(cases) == 1:
        files = {cases[0]: place}
    else:
        files = files_for(cases, place, (".jsonl", *SUFFIXES))
    runs = {case: read_watched(path, given) for case, path in files.items() if path.suffix.lower() == ".jsonl"}
    for each in references:
        end = runs[each.case].end if each.case in runs else None
        if end is not None and (last := each.sentences[-1].start) > end + _OVERRUN:
            raise ScrubinError(
                f"the lengths differ for case {each.case}: its transcript reaches {last:g} s, "
                f"but {system} watched {end:g} s"
            )
    sentences = {case: list(_sentences(runs[case])) if case in runs else _transcribed(files[case]) for case in cases}
    return Narration(sentences, runs, pack)


class _Caption(BaseModel):
    caption: str


def captioned(model: TextModel, references: Sequence[Reference], clips: Sequence[Clip], frames: int) -> Narration:
    """It sees a whole clip at once, so each of its words stands for the whole clip and is ready at the clip's end."""
    videos = videos_of(references, "the opponent")
    sentences: dict[str, list[Spoken]] = {each.case: [] for each in references}
    failed, by_case = set(), rows_by(clip.case for clip in clips)
    for reference in progress(references, "Captioning"):
        own = [clips[row] for row in by_case[reference.case]]
        pictured = stills(videos[reference.case], [(clip.start, clip.end) for clip in own], frames)
        title = f"Title: {reference.title or UNTITLED}"
        replies = model.ask(CAPTION, [Question(title, images) for images in pictured], _Caption, _LONGEST_CAPTION)
        for clip, reply in zip(own, replies, strict=True):
            if reply is None:
                failed.add(clip)
            elif words := [Word(text=text, start=clip.start, end=clip.end) for text in reply.caption.split()]:
                sentences[clip.case].append(Spoken.of(words))
    if len(failed) == len(clips):
        raise ScrubinError(f"the opponent {model.name} gave no usable caption")
    return Narration(sentences, failed=frozenset(failed))
