import pytest
from support.language import Scripted

from scrubin.glossary import Glossary
from scrubin.mining.context import Context, task_of
from scrubin.mining.definitions import define, draft
from scrubin.mining.mine import mine
from scrubin.pack import Pack

PLAIN = "The trainee frees the structure with care."


def drafted(task, reply):
    model = Scripted(lambda prompt, question: {"definition": reply})
    return draft([task], [], Glossary.general(), model)[task], [each.text for _, each in model.asked]


@pytest.mark.parametrize(
    ("task", "meaning"),
    [("SVs", "seminal vesicle"), ("DVC, Hemostasis", "dorsal venous complex"), ("VUA", "vesicourethral anastomosis")],
)
def test_the_glossary_wins(task, meaning):
    short = task.split(",")[0]
    definition, (question,) = drafted(task, f"{short}, or surgical videos, are used in teaching.")
    assert meaning in definition.lower()
    assert "videos" not in definition
    assert short not in question
    assert drafted(task, PLAIN)[0] == f"{definition} {PLAIN}"


def test_an_unknown_abbreviation_is_not_guessed(caplog):
    assert drafted("QZX stitch", PLAIN)[1] == []
    assert "'QZX' is not in the glossary" in caplog.text


def test_edits_survive_another_run(tmp_path):
    (tmp_path / "a.csv").write_text(
        "text,procedure,task,phase,step\ncut,Prostatectomy,SV,,\npull,Prostatectomy,,apex,cut\n"
    )
    mine(tmp_path / "a.csv", tmp_path / "a.jsonl")
    (tmp_path / "c.toml").write_text('[tasks]\nSV = "My own words."')
    context = define(tmp_path / "a.jsonl", tmp_path / "c.toml", text_model=Scripted(lambda *_: {"definition": PLAIN}))
    assert Context.read(tmp_path / "c.toml") == context
    assert context.tasks["SV"] == "My own words."
    assert context.tasks["apex: cut"].endswith(PLAIN)
    assert context.procedures["Prostatectomy"].endswith(PLAIN)


def test_every_phase_and_step_of_a_pack_is_a_task_with_a_vector(embed):
    procedure = Pack.open("cholecystectomy").about.procedure
    vectors = Context.of(procedure).embedded(embed)
    assert len({vectors(procedure.title, task_of(*stage)).tobytes() for stage in procedure.stages}) == len(
        procedure.stages
    )
    unknown = vectors(procedure.title, None)
    assert unknown[:256].any()
    assert not unknown[256:].any()
