import sys

import av
import cv2
import numpy as np
import pytest
from support import toy
from support.coach import feedback
from support.media import flat, of_type, read_video, write_lossless, write_video

import scrubin
from scrubin import Gap, Observation, State, Words
from scrubin.output.encoding import VideoWriter
from scrubin.output.overlay import Overlay
from scrubin.output.wording import Setting
from scrubin.video.border import mask_border
from scrubin.video.frames import Frame


def clock(path):
    with av.open(str(path)) as container:
        return [frame.time for frame in container.decode(video=0)], container.duration / 1e6


@pytest.mark.parametrize(
    "times", [None, [0, 0.04, 0.3, 0.34, 1.5, 1.54, 1.58, 4.0, 4.04, 4.08]], ids=["steady", "variable"]
)
def test_the_copy_keeps_its_timestamps_and_duration(toy_pack, tmp_path, times):
    images = [image[:111, :167] for image in toy.operation(3)[:10]]
    source = write_video(tmp_path / "a.mkv", images, 25 if times else 4, "ffv1", "bgr0", times)
    for _ in range(2):  # Its own earlier copy may be overwritten.
        list(scrubin.watch(source, toy_pack, video=tmp_path / "b.mp4"))
    (expected, length), (found, duration) = clock(source), clock(tmp_path / "b.mp4")
    assert found == pytest.approx(expected, abs=1e-3)
    assert duration == pytest.approx(length, abs=0.045)


def test_the_copy_survives_repeated_times_and_a_pause_of_hours_and_keeps_its_colours(tmp_path):
    writer, red = VideoWriter(tmp_path / "a.mp4"), flat((200, 40, 30))
    for time in (0, 0, 1e-6, 30_000):
        writer.add(red, time)
    writer.close(30_001)
    times, duration = clock(tmp_path / "a.mp4")
    assert (times[0], times[-1], duration) == (0, 30_000, 30_001)
    assert read_video(tmp_path / "a.mp4")[-1][9, 9] == pytest.approx(red[9, 9], abs=3)


def test_a_copy_that_is_never_closed_still_plays(tmp_path):
    writer = VideoWriter(tmp_path / "a.mp4")
    for index in range(300):
        writer.add(flat(9), index / 25)
    assert len(read_video(tmp_path / "a.mp4")) >= 60


def scope_with_names():
    image = cv2.circle(flat((22, 8, 8), (480, 854)), (427, 240), 300, (170, 80, 70), -1)
    for corner in [(5, 30), (60, 465), (660, 30)]:
        cv2.putText(image, "DOE JANE 1961", corner, 0, 0.7, (255, 255, 255), 2)
    return cv2.rectangle(image, (0, 225), (126, 255), (255, 255, 255), -1)


def test_the_border_is_masked_and_the_scope_is_not():
    image = scope_with_names()
    masked = mask_border(image)
    from_centre = np.hypot(*np.meshgrid(np.arange(854) - 427, np.arange(480) - 240))
    assert not masked[from_centre > 315].any()
    assert (masked == image).all(axis=2)[from_centre < 285].mean() > 0.99


@pytest.mark.parametrize("size", [(480, 854), (1080, 1920)])
@pytest.mark.parametrize("border", [0, 12])
def test_dark_tissue_is_kept_but_no_text_beside_it_or_on_it(size, border):
    height, width = size
    centre, radius = (width // 2, height // 2), height * 5 // 8
    image = cv2.circle(flat(border, size), centre, radius, (28, 6, 6), -1)
    cv2.circle(image, (width * 5 // 8, height // 2), height // 3, (170, 80, 70), -1)
    tissue = cv2.circle(np.zeros(size, np.uint8), centre, radius - 12, 1, -1).astype(bool)
    assert (mask_border(image) == image).all(axis=2)[tissue].mean() > 0.99
    cv2.rectangle(image, (0, 0), (width // 7, height), (25, 25, 25), -1)  # A panel that is as dark as the tissue.
    for row, colour in enumerate([(255, 255, 255), (0, 0, 200), (0, 90, 0)], 1):
        for left in (5, width // 5):
            cv2.putText(image, "DOE JANE", (left, row * height // 4), 0, 0.6, colour, 1)
    assert mask_border(image)[:, : width * 2 // 5].max() <= 64


@pytest.mark.parametrize("name", ["case18", "case26-a", "case43"])
def test_real_clips_keep_their_dark_liver(data, name):
    [image] = read_video(data / "clips" / f"{name}.mp4", 1, 1)
    assert mask_border(image).any(axis=2)[image.max(axis=2) > 12].mean() > 0.97


def test_a_title_card_is_masked_whole():
    card = cv2.putText(flat(0, (480, 854)), "DOE JANE", (250, 240), 0, 2, (255, 255, 255), 4)
    assert not mask_border(card).any()


def test_the_written_copy_is_masked_from_its_first_frame(engine, data, tmp_path):
    images = [
        cv2.putText(image, "DOE", (3, 470), 0, 0.7, (255, 255, 255), 2)
        for image in read_video(data / "clips" / "case43.mp4", 5, 10)
    ]
    list(scrubin.watch(write_lossless(tmp_path / "a.mkv", images, 5), engine, video=tmp_path / "b.mp4"))
    copies = read_video(tmp_path / "b.mp4")
    assert len(copies) == 10
    assert all(copy[445:466, :60].max() < 40 and copy[200:280, 380:470].mean() > 60 for copy in copies)


def test_captions_and_the_phase_bar_come_and_go_and_outside_views_are_black():
    overlay, grey = Overlay(Setting(("first", "second"), 20)), flat(120, (480, 854))
    bare = overlay.draw(Frame(0, grey))
    for event in (
        State(start=0, end=1, phase="first", step=None, confidence=1),
        State(start=5, end=6, phase="second", step=None, confidence=1),
        Words(start=9, end=10, text="The hook dissects."),
    ):
        overlay.note(event)
    speaking, later = overlay.draw(Frame(10, grey)), overlay.draw(Frame(15, grey))
    assert speaking[400:465].max() > 250
    assert (later[400:465] == bare[400:465]).all()
    assert len({tuple(speaking[-2, x]) for x in (100, 300, 600)}) == 3
    overlay.note(Observation(start=16, end=17, view="outside"))
    assert not overlay.draw(Frame(16, grey))[100:400].any()
    overlay.note(Observation(start=17, end=18, view="inside"))
    overlay.note(Gap(start=18, end=19, reason="behind"))
    assert not overlay.draw(Frame(18, grey))[100:400].any()


def test_speech_gets_each_sentence_as_text(toy_pack, tmp_path, monkeypatch):
    heard = tmp_path / "heard.txt"
    monkeypatch.setenv("SCRUBIN_SPEECH", f"'{sys.executable}' -c \"open('{heard}', 'a').write(input())\"")
    events = list(scrubin.watch(write_lossless(tmp_path / "a.mkv", toy.operation(99)[:2], 1), toy_pack, speak=True))
    assert heard.read_text() == of_type(events, "words")[0].text


def test_a_missing_speech_engine_is_named(toy_pack, tmp_path, monkeypatch):
    monkeypatch.setenv("SCRUBIN_SPEECH", "no-such-engine")
    with pytest.raises(scrubin.ScrubinError, match="needs a speech engine"):
        scrubin.watch(write_lossless(tmp_path / "a.mkv", toy.operation(0)[:2]), toy_pack, speak=True)


def test_advice_is_drawn_apart_from_the_narration_and_a_simulated_pack_is_labelled():
    grey = Frame(1, flat(120, (480, 854)))
    overlay, bare = Overlay(Setting()), Overlay(Setting()).draw(grey)
    overlay.note(feedback(0))
    rows, _ = np.nonzero((overlay.draw(grey) != bare).any(axis=2))
    assert 0 < rows.min() < rows.max() < 160
    assert (overlay.draw(Frame(9, grey.image))[:400] == bare[:400]).all()
    assert (Overlay(Setting(simulated=True)).draw(grey) != bare)[:50, 600:].any()
