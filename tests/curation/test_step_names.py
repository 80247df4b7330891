from support import narrated
from support.language import Scripted

from scrubin.corpus.store import Stretch
from scrubin.curation.curator import Curated
from scrubin.curation.step_names import StepNames
from scrubin.procedure import Procedure


def curated(*stages):
    """Ten seconds and one sentence for each (phase, step)."""
    stretches = [
        Stretch(start=10 * at, end=10 * at + 10, phase=phase, step=step) for at, (phase, step) in enumerate(stages)
    ]
    sentences = [
        narrated.utterance("a", each.start, "We work.").model_copy(update={"phase": each.phase, "step": each.step})
        for each in stretches
    ]
    video = narrated.video("a").model_copy(update={"stretches": stretches})
    return Curated(video=video, sentences=sentences, dropped=[])


def steps(recording):
    return [each.step for each in recording.sentences]


def agreeing():
    return Scripted(lambda *_: "same")


def test_a_later_video_takes_the_earlier_name_only_for_the_same_work_in_the_same_phase():
    names, first = StepNames(agreeing(), None), curated(("Resection", "free colon"))
    later = curated(("Resection", "release colon"), ("Resection", "free rectum"), ("Closure", "release colon"))
    assert names.shared(first) == first
    assert steps(names.shared(later)) == ["free colon", "free rectum", "release colon"]


def test_neighbours_that_get_one_name_are_joined_and_those_without_a_step_are_not():
    stages = [(None, "free colon"), (None, "release colon"), (None, None), (None, None), (None, "release colon")]
    shared = StepNames(agreeing(), None).shared(curated(*stages))
    assert [(each.start, each.end, each.step) for each in shared.video.stretches] == [
        (0, 20, "free colon"),
        (20, 30, None),
        (30, 40, None),
        (40, 50, "free colon"),
    ]
    assert steps(shared) == [shared.video.stretch_at(each.start).step for each in shared.sentences]


def test_the_procedures_own_steps_keep_their_names():
    procedure = Procedure(
        title="Colectomy", phases={"resection": {"steps": {"free_colon": {}, "freeing_colon": {}}}, "closure": {}}
    )
    stages = [(phase, step) for phase in procedure.phases for step in ("free_colon", "freeing_colon")]
    shared = StepNames(agreeing(), procedure).shared(curated(*stages))
    assert steps(shared) == ["free_colon", "freeing_colon", "free_colon", "free_colon"]


def test_a_second_pass_gives_the_same_names_though_the_model_changes_its_mind():
    verdict = ["different"]
    names = StepNames(Scripted(lambda *_: verdict[0]), None)
    recordings = [curated((None, "free colon")), curated((None, "release colon"))]
    first_pass = list(map(names.shared, recordings))
    verdict[0] = "same"
    assert list(map(names.shared, recordings)) == first_pass == recordings
