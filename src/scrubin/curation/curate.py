"""`scrubin curate`: from narrated videos or transcripts to a corpus that `train` reads."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from logging import getLogger
from pathlib import Path
from typing import Any

from scrubin.cluster.spreading import Needs, PerProcess, spread
from scrubin.corpus.chapters import Chapter, read_chapters
from scrubin.corpus.recordings import Recording, find_recordings
from scrubin.curation.curator import Curator, Kept
from scrubin.curation.destination import check_destination, check_nothing_is_lost, note_sources
from scrubin.curation.drafting import draft_recipe
from scrubin.curation.hierarchy import phase_named
from scrubin.curation.step_names import StepNames
from scrubin.curation.titles import merge_titles
from scrubin.curation.writing import WORK, Curation, write_corpus, write_recipe
from scrubin.errors import ScrubinError, Unavailable, reading
from scrubin.glossary import Glossary
from scrubin.language.model import TextModel, open_model
from scrubin.pack import Description, Pack
from scrubin.procedure import Procedure
from scrubin.progress import progress
from scrubin.storage import fingerprint, sampled_content
from scrubin.textfiles import read_toml

_GIGABYTES = 5  # The default speech and text models together.


def _recipe_of(procedure: str | Path) -> dict[str, Any]:
    if not Path(procedure).is_file():
        return Pack.open(procedure).about.model_dump(include={"name", "licence", "procedure"}, exclude_none=True)
    with reading(procedure):
        tables = read_toml(Path(procedure))
        Description.model_validate({key: value for key, value in tables.items() if key in Description.model_fields})
        for labels in tables.get("data", ()):
            for key in labels.keys() & {"path", "videos"}:
                labels[key] = str((Path(procedure).parent / labels[key]).resolve())
    return {key: value for key, value in tables.items() if key != "format_version"}


@contextmanager
def _carrying_on(result: Curation, recording: Recording) -> Iterator[None]:
    """One bad file must not stop the rest. A model that cannot be reached would fail for them all."""
    try:
        with reading(recording.path):
            yield
    except Unavailable:
        raise
    except ScrubinError as error:
        reason = str(error) if str(recording.path.parent) in str(error) else f"{recording.path}: {error}"
        result.failures[recording.path] = reason
        getLogger("scrubin").warning("Not used: %s", reason)


def _chapters(
    recordings: list[Recording], given: Path | None, model: TextModel, known: Procedure | None, result: Curation
) -> dict[Recording, list[Chapter]]:
    """Of each recording that can be used, with one title for each phase."""
    if given and len(recordings) > 1:
        raise ScrubinError("--chapters is for one recording; for several, put NAME.chapters.csv beside each")
    found = {recordings[0]: read_chapters(given)} if given else {}
    firsts: dict[str, Recording] = {}
    for recording in () if given else recordings:
        result.failures |= {
            each: f"{each}: only {recording.path.name} is used of this name" for each in recording.namesakes
        }
        with _carrying_on(result, recording):
            # A copy could otherwise land on the other side of the split.
            if (first := firsts.setdefault(fingerprint(sampled_content(recording.path)), recording)) != recording:
                raise ValueError(f"it is a copy of {first.path}")
            found[recording] = recording.chapters()
    titles = [[each.title for each in chapters] for chapters in found.values()]
    shared = merge_titles(titles, model) if len(found) > 1 and not known else {}
    return {
        recording: [replace(each, title=phase_named(shared.get(each.title, each.title), known)) for each in chapters]
        for recording, chapters in found.items()
    }


def _curate_each(
    chapters: dict[Recording, list[Chapter]],
    curator: PerProcess[Curator],
    ray: str | None,
    needs: Needs,
    result: Curation,
) -> list[Kept]:
    """In the order of the recordings, whichever finishes first."""
    curated, kept = spread(lambda job: curator.loaded.curate(*job), chapters.items(), ray, needs), {}
    for (recording, _), keep in progress(curated, "Curating", len(chapters)):
        with _carrying_on(result, recording):
            kept[recording] = keep()
    result.failures = dict(sorted(result.failures.items()))
    if not kept:
        first, *others = result.failures.values()
        raise ScrubinError(
            f"none of the {1 + len(others)} files could be used; the first: {first}" if others else first
        )
    return [kept[recording] for recording in chapters if recording in kept]


def curate(
    inputs: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    chapters: str | Path | None = None,
    procedure: str | Path | None = None,
    glossary: str | Path | None = None,
    speech_model: str | None = None,
    text_model: str | TextModel | None = None,
    endpoint: str | None = None,
    device: str | None = None,
    ray: str | None = None,
) -> Curation:
    """Transcribes, corrects, filters and divides each recording, and writes the corpus. Called again, it resumes.

    `inputs` are videos, sound recordings, transcripts, or folders of them. `procedure` is a recipe or a pack, whose
    phases, steps and terms are then used. Nothing leaves the machine unless `endpoint` or `ray`, the
    address of a cluster, is given.
    """
    out, given = Path(out), Path(chapters) if chapters else None
    check_destination(out)
    recordings = find_recordings([*map(Path, [inputs] if isinstance(inputs, str | Path) else inputs)], out, given)
    check_nothing_is_lost(out, recordings)
    recipe = _recipe_of(procedure) if procedure else None
    known = Procedure.model_validate(recipe["procedure"]) if recipe else None
    terms = Glossary.general() | (Glossary.of(known) if known else Glossary())
    terms |= Glossary.read(glossary) if glossary else Glossary()
    model = PerProcess(
        lambda: text_model if isinstance(text_model, TextModel) else open_model(text_model, endpoint, device)
    )
    curator = PerProcess(lambda: Curator(out / WORK, model.loaded, terms, known, speech_model, device))
    result = Curation(out)
    usable = _chapters(recordings, given, model.loaded, known, result)
    (out / WORK).mkdir(parents=True, exist_ok=True)
    out.chmod(0o700)  # What is said in a theatre is patients' data.
    needs = Needs(_GIGABYTES, device, reads=[each.path for each in usable], writes=out / WORK)
    kept = _curate_each(usable, curator, ray, needs, result)
    names = StepNames(model.loaded, known)
    models = {"text": model.loaded.name} | {role: name for each in kept for role, name in each.models.items()}
    corpus = write_corpus(result, [names.shared(each.path) for each in kept], models)
    note_sources(out, recordings)
    write_recipe(out, recipe or draft_recipe(corpus, terms))
    return result
