import pytest
from support.sample import PROCEDURE

from scrubin.corpus.labels import Case, Label
from scrubin.procedure import Activity
from scrubin.training.priors import usual_activities

DUCT, ARTERY, PLATE = (Activity("clipper", "clip", f"cystic_{name}") for name in ("duct", "artery", "plate"))


def case(*activities):
    return Case("1", [Label("1", 0, phase="clipping_cutting", activities=(each,)) for each in activities], [])


def test_what_several_cases_do_is_usual_and_what_one_does_at_length_is_not():
    table = usual_activities([case(DUCT, *[ARTERY] * 100), case(DUCT)], PROCEDURE)
    usual = dict(zip(PROCEDURE.activities, table[list(PROCEDURE.phases).index("clipping_cutting")], strict=True))
    assert usual[DUCT] > 0.5
    assert usual[ARTERY] == usual[PLATE] > 0
    assert sum(chance for each, chance in usual.items() if each.instrument == "clipper") == pytest.approx(1)
