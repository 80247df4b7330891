"""The bundled pack on its real weights."""

import re
import tomllib

import cv2
import numpy as np
import pytest
from sklearn.datasets import load_sample_images
from support.media import clip_frames, colour_bars, flat, of_type, write_lossless

import scrubin
from scrubin.narration.evidence import supported_claims
from scrubin.narration.terms import Terms

HOOK_CLIPS = ["case18", "case26-a", "case26-b", "case43"]


def watched(engine, path, images):
    return list(scrubin.watch(write_lossless(path, images), engine))


@pytest.fixture(scope="module", params=HOOK_CLIPS)
def commentary(request, data, engine):
    return list(scrubin.watch(data / "clips" / f"{request.param}.mp4", engine))


def test_a_real_clip_is_narrated(commentary):
    assert [each.start for each in of_type(commentary, "observation")] == list(range(32))
    assert any(re.search("hook.* dissect", words.text) for words in of_type(commentary, "words"))
    assert {state.phase for state in of_type(commentary, "state")} <= {
        "calot_triangle_dissection",
        "gallbladder_dissection",
    }
    assert commentary[-1].video_seconds == pytest.approx(32, abs=0.1)


def test_the_words_are_whole_unhurried_sentences_with_evidence(commentary, engine):
    about, seen = engine.pack.about, {each.start: each for each in of_type(commentary, "observation")}
    spoken = of_type(commentary, "words")
    assert sum(len(words.text.split()) for words in spoken) <= 64
    for words in spoken:
        assert re.fullmatch(r"[A-Z][\w' ,]+\.", words.text)
        assert not any(other.text == words.text and 0 < other.start - words.start <= 30 for other in spoken)
        for said in Terms(about.procedure).claims(words.text):
            known = supported_claims(seen[words.start], about.thresholds)
            assert not said.instrument or any(claim.supports(said._replace(phase=None)) for claim in known)


def test_no_future(data, engine, tmp_path):
    start = clip_frames(data, "case43", 15)
    endings = [[], clip_frames(data, "case18", 3), [flat(0, (480, 854))] * 6]
    runs = [watched(engine, tmp_path / f"{index}.mkv", start + ending) for index, ending in enumerate(endings)]
    first, *others = [[event for event in run[:-1] if event.start < 15] for run in runs]
    assert of_type(first, "words")
    assert others == [first, first]


def panned(photograph):
    return [np.ascontiguousarray(photograph[:400, shift : shift + 560]) for shift in range(0, 80, 10)]


def slide():
    page = flat(245, (480, 854))
    for line, text in enumerate(["Case presentation", "- 54 years old", "- biliary colic"]):
        cv2.putText(page, text, (60, 100 + 110 * line), 0, 1.8, (20, 30, 90), 3)
    return page


NOT_SURGERY = {
    "black": lambda: [flat(0, (480, 854))] * 8,
    "noisy grey": lambda: list(np.random.default_rng(0).integers(100, 130, (8, 480, 854, 3), np.uint8)),
    "colour bars": lambda: [colour_bars()] * 8,
    "slide": lambda: [slide()] * 8,
    "temple": lambda: panned(load_sample_images().images[0]),
    "flower": lambda: panned(load_sample_images().images[1]),
}


@pytest.mark.parametrize("name", NOT_SURGERY)
def test_what_is_not_surgery_gives_no_words_state_or_triplet(engine, tmp_path, name):
    *observations, _ = watched(engine, tmp_path / "a.mkv", NOT_SURGERY[name]())
    assert [each.type for each in observations] == ["observation"] * 4
    assert all(each.view in ("blank", "outside") and not each.triplets and not each.phases for each in observations)


@pytest.mark.parametrize("name", NOT_SURGERY)
def test_it_falls_silent_at_once_in_the_middle_of_an_operation(data, engine, tmp_path, name):
    operation = clip_frames(data, "case43", 10)
    interruption = [cv2.resize(image, (854, 480)) for image in NOT_SURGERY[name]()]
    events = watched(engine, tmp_path / "a.mkv", operation + interruption + operation[:4])
    assert [each.view == "inside" for each in of_type(events, "observation")] == [True] * 10 + [False] * 4 + [True] * 2
    assert not [event for event in of_type(events, "words", "state") if 10 <= event.start < 14]


def test_a_stretch_of_other_footage_becomes_unfamiliar(data, engine, tmp_path):
    # The inside of a trocar stands in for another operation: in the body, and unlike the training frames.
    events = watched(engine, tmp_path / "a.mkv", clip_frames(data, "case43", 10) + clip_frames(data, "case05", 20))
    views = [each.view for each in of_type(events, "observation")]
    assert set(views[:10]) == {"inside"}
    assert set(views[22:]) == {"unfamiliar"}
    assert not [event for event in of_type(events, "words", "state") if event.start >= 22]


def test_the_tuned_path_agrees_with_the_reference(data, engine, tmp_path):
    images = clip_frames(data, "case26-b", 6)
    tuned, reference = (
        of_type(watched(each, tmp_path / "a.mkv", images), "observation")
        for each in (engine, scrubin.Engine("cholecystectomy", reference=True, narrate=False))
    )
    assert len(tuned) == 6
    for ours, theirs in zip(tuned, reference, strict=True):
        assert ours.instruments == pytest.approx(theirs.instruments, abs=0.15)


def test_streams_that_share_an_engine_do_not_disturb_each_other(data, engine, tmp_path):
    paths = [write_lossless(tmp_path / f"{name}.mkv", clip_frames(data, name, 6)) for name in HOOK_CLIPS[:2]]
    alone = [list(scrubin.watch(path, engine))[:6] for path in paths]
    in_turn = list(zip(*(scrubin.watch(path, engine) for path in paths), strict=False))[:6]
    assert [list(events) for events in zip(*in_turn, strict=True)] == alone


@pytest.mark.parametrize(("name", "is_known"), [("video03", True), ("video18", False)])
def test_the_summary_tells_a_case_that_the_pack_was_trained_on(toy_pack, tmp_path, name, is_known):
    *_, summary = scrubin.watch(write_lossless(tmp_path / f"{name}.mkv", [flat(0)]), toy_pack)
    assert summary.trained_on_case is is_known


def test_the_bundled_pack_is_small_and_its_card_is_its_own(engine):
    folder = engine.pack.folder
    assert sum(path.stat().st_size for path in folder.iterdir()) < 25e6
    scores = tomllib.loads((folder / "scores.toml").read_text())
    assert f"{scores['tuned']['instrument_map']:.3f}" in (folder / "README.md").read_text()
