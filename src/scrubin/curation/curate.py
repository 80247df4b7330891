"""`scrubin curate`: from narrated videos or transcripts to a corpus that `train` reads."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from logging import getLogger
from pathlib import Path

from scrubin.cluster.spreading import Needs, PerProcess, spread
from scrubin.corpus.chapters import Chapter, read_chapters
from scrubin.corpus.recordings import Recording, find_recordings
from scrubin.curation.curator import Curator, Kept
from scrubin.curation.destination import (
    WORK,
    check_destination,
    check_nothing_is_lost,
    make_private_folder,
    note_sources,
)
from scrubin.curation.drafting import draft_recipe
from scrubin.curation.hierarchy import name_phases
from scrubin.curation.recipe_file import given_recipe, write_recipe
from scrubin.curation.step_names import StepNames
from scrubin.curation.writing import Curation, write_corpus
from scrubin.errors import ScrubinError, Unavailable, reading
from scrubin.glossary import Glossary
from scrubin.language.model import TextModel, open_model
from scrubin.procedure import Procedure
from scrubin.progress import progress
from scrubin.storage import sampled_content

_GIGABYTES = 5  # The default speech and text models together.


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


def _usable(recordings: list[Recording], result: Curation) -> dict[Recording, list[Chapter]]:
    """Each with its chapters. A copy is left out, since it could land on the other side of the split."""
    usable, by_content = {}, dict[object, Recording]()
    for recording in recordings:
        for namesake in recording.namesakes:
            result.failures[namesake] = f"{namesake}: only {recording.path.name} is used of this name"
        with _carrying_on(result, recording):
            if (first := by_content.setdefault(sampled_content(recording.path), recording)) != recording:
                raise ValueError(f"it is a copy of {first.path}")
            usable[recording] = recording.chapters()
    return usable


def _curate_each(
    chapters: dict[Recording, list[Chapter]],
    curator: PerProcess[Curator],
    ray: str | None,
    needs: Needs,
    result: Curation,
) -> list[Kept]:
    """In the order of the recordings, whichever finishes first."""
    kept: dict[Recording, Kept] = {}
    with closing(spread(lambda job: curator.loaded.curate(*job), chapters.items(), ray, needs)) as outcomes:
        for (recording, _), outcome in progress(outcomes, "Curating", len(chapters)):
            with _carrying_on(result, recording):
                kept[recording] = outcome()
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
    out, chapters = Path(out), Path(chapters) if chapters else None
    check_destination(out)
    paths = [Path(inputs)] if isinstance(inputs, str | Path) else list(map(Path, inputs))
    recordings = find_recordings(paths, out, chapters)
    if chapters and len(recordings) > 1:
        raise ScrubinError("--chapters is for one recording; for several, put NAME.chapters.csv beside each")
    check_nothing_is_lost(out, recordings)

    recipe = given_recipe(procedure) if procedure else None
    known = Procedure.model_validate(recipe["procedure"]) if recipe else None
    terms = Glossary.general() | (Glossary.of(known) if known else Glossary())
    terms |= Glossary.read(glossary) if glossary else Glossary()
    model = PerProcess(
        lambda: text_model if isinstance(text_model, TextModel) else open_model(text_model, endpoint, device)
    )
    curator = PerProcess(lambda: Curator(out / WORK, model.loaded, terms, known, speech_model, device))

    result = Curation(out)
    usable = {recordings[0]: read_chapters(chapters)} if chapters else _usable(recordings, result)
    phases = dict(zip(usable, name_phases(list(usable.values()), known, model.loaded), strict=True))
    make_private_folder(out)
    needs = Needs(_GIGABYTES, device, reads=[each.path for each in usable], writes=out / WORK)
    kept = _curate_each(phases, curator, ray, needs, result)

    names = StepNames(model.loaded, known)
    models = {"text": model.loaded.name} | {role: name for each in kept for role, name in each.models.items()}
    corpus = write_corpus(result, lambda: (names.shared(each.read()) for each in kept), models)
    note_sources(out, recordings)
    write_recipe(out, recipe or draft_recipe(corpus, terms))
    return result
