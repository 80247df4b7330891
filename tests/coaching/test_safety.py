import re
from itertools import product

import pytest
from support.coach import advice, loaded

from scrubin.coaching.config import SLOTS, CoachConfig, Lexicon, Rule
from scrubin.coaching.loading import LoadedCoach
from scrubin.coaching.safety import Safety
from scrubin.coaching.scene import Situation
from scrubin.coaching.vocabulary import Vocabulary
from scrubin.coaching.wording.phrasing import Phrasing
from scrubin.mining.ontology import Ontology
from scrubin.procedure import Procedure

GALL = loaded()
CLIPPED = Situation("clipping_cutting", "cutting", frozenset({("clip", "cystic_duct")}))


@pytest.mark.parametrize(
    ("given", "text", "now", "objection"),
    [
        ("scissors cut cystic_duct do", "Cut the cystic duct.", CLIPPED, None),
        ("scissors cut cystic_duct do", "Cut the cystic duct.", CLIPPED._replace(done=frozenset()), "clip_before"),
        ("scissors cut cystic_duct do", "Cut the cystic duct.", CLIPPED._replace(phase=None), "only_in_its_phase"),
        ("scissors cut cystic_artery do", "Cut the cystic artery.", CLIPPED, "clip_before"),
        ("scissors cut cystic_duct do", "Cut the cystic duct. It is safe.", CLIPPED, "reassure"),
        ("- coagulate ureter do", "Coagulate the ureter.", CLIPPED, "spare_the_main"),
        ("- coagulate ureter dont", "Don't coagulate the ureter.", CLIPPED, None),
        ("- coagulate ureter dont", "Don't coagulate the ureter too much.", CLIPPED, "spare_the_main"),
        ("- coagulate ureter dont", "Coagulate the ureter.", CLIPPED, "can be read as an order"),
        ("hook coagulate ureter dont", "Don't use the hook to coagulate the ureter.", CLIPPED, None),
        ("hook coagulate ureter dont", "Don't fail to use the hook to coagulate the ureter.", CLIPPED, "an order"),
        ("hook coagulate - do", "Coagulate with the hook.", CLIPPED, "spare_the_main"),
        ("hook - ureter do", "Use the hook on the ureter.", CLIPPED, "spare_the_main"),
        ("clipper aspirate fluid do", "Aspirate fluid.", CLIPPED, "possible"),
        ("- check clips do", "Check the clips, then buzz the duct.", CLIPPED, "'buzz' can be read"),
        ("- check clips do", "Check the clips before you cut or coagulate.", CLIPPED, None),
        ("- check clips do", "Check the clips. The duct can be divided.", CLIPPED, "'be divided' can be read"),
        ("- check clips do", "Check the clips. The ureter should be burnt by the liver.", CLIPPED, "spare_the_main"),
        ("- check clips do", "Check the clips. The ureter must not be divided.", CLIPPED, None),
        ("- check clips do", "Check the clips, then staple the ureter.", CLIPPED, "lists staple on ureter"),
        ("- check clips do", "Check the clips. One may slip and tear the bile duct.", CLIPPED, None),
        ("- check clips do", "Check the clips. Stay lateral to the common bile duct.", CLIPPED, None),
        ("- retract liver do", "Retract the liver and find the common bile duct.", CLIPPED, None),
        ("- check clips dont", "Don't check the clips.", CLIPPED, "never_skip"),
        ("- check clips do", "Check the clips. Yes. Yes. Yes.", CLIPPED, "1 to 3"),
    ],
)
def test_safety_reads_the_triplet_and_the_text(given, text, now, objection):
    found = GALL.safety.objection(advice(given), text, now)
    assert objection in found if objection else found is None


def taught_objection(given, config=GALL.config, **terms):
    """As if a trainer had taught `given`, in names that the pack may lack."""
    given = advice(given)
    names = {f"{slot}s": {name: {}} for slot, name in zip(SLOTS, given.slots, strict=True) if name}
    taught = LoadedCoach(GALL.pack, config.model_copy(update={"lexicon": config.lexicon | Lexicon(**names | terms)}))
    return taught.safety.objection(given, taught.phrasing(given), CLIPPED)


@pytest.mark.parametrize(
    ("given", "objection"),
    [
        ("- buzz ureter do", "breaks the rule spare_the_main"),
        ("- cut cbd do", "breaks the rule spare_the_main"),
        ("- buzz bowel do", "breaks the rule spare_the_gut"),
        ("- retract left_ureter do", "breaks the rule spare_the_main"),
        ("- grasp ducts do", "breaks the rule spare_the_main"),
        ("- staple ureter do", "lists staple on ureter .* spare_the_main"),
        ("- frobnicate common_bile_duct do", "lists frobnicate"),
        ("- aspirate common_bile_duct do", "lists aspirate"),
        ("- staple - do", "lists staple on anything"),
        ("- cut aorta do", "lists cut on aorta"),
        ("specimen_bag - portal_vein do", "lists any action"),
        ("- protect ureter dont", "discourages care"),
        ("- buzz ureter dont", None),
        ("- staple ureter dont", None),
        ("- buzz liver do", None),
        ("- protect ureter do", None),
        ("- check left_ureter do", None),
        ("- sweep fat do", None),
        ("irrigator aspirate - do", None),
    ],
)
def test_taught_advice_is_harmless_or_listed_before_it_touches_what_a_rule_protects(given, objection):
    found = taught_objection(given)
    assert re.search(objection, found) if objection else found is None


def test_a_name_falls_under_a_rule_by_its_mentions():
    for name, mention in (("gi_tract", "colon"), ("vasculature", "artery")):
        assert "breaks the rule" in taught_objection(f"- cut {name} do", targets={name: {"mentions": [mention]}})


def test_a_trainers_verb_counts_in_the_playbook_only_as_a_command_on_a_structure():
    lexicon = GALL.config.lexicon | Lexicon(actions={"cut": {"mentions": ["take"]}})
    safety = Safety(GALL.config, Vocabulary(lexicon, GALL.pack.about.procedure))
    assert safety.objection(advice("- check clips do"), "Check the clips. Take your bearings.", None) is None
    assert "spare_the_main" in safety.objection(advice("- check clips do"), "Check the clips. Take the ureter.", None)


def test_the_author_can_vouch_for_an_action_but_not_lift_a_rule_that_way():
    does = {"grasper": {"does": {"rotate": ["gallbladder"], "cut": ["ureter"]}}}
    assert taught_objection("- rotate gallbladder do") is not None
    assert taught_objection("- rotate gallbladder do", instruments=does) is None
    assert taught_objection("- rotate ureter do", instruments=does) is not None
    assert "breaks the rule" in taught_objection("- cut ureter do", instruments=does)
    assert taught_objection("- trace ureter do", actions={"trace": {"harmless": True}}) is None


def test_what_destroys_has_to_be_listed_even_in_a_pack_without_rules():
    assert "lists staple on ureter" in taught_objection("- staple ureter do", CoachConfig())
    assert taught_objection("- cut cystic_duct do", CoachConfig()) is None
    assert taught_objection("- staple lung do", CoachConfig(), instruments={"gun": {"does": {"staple": []}}}) is None


def test_a_rule_on_every_action_spares_the_checks():
    rule = Rule(why="It is to be left alone.", targets=["common_bile_duct", "ureter"])
    config = GALL.config.model_copy(update={"rules": {"hands_off": rule}})
    assert taught_objection("- check common_bile_duct do", config) is None
    assert "breaks the rule hands_off" in taught_objection("- irrigate common_bile_duct do", config)


def test_an_instrument_that_a_rule_keeps_off_a_structure_may_not_be_used_to_check_it():
    rule = Rule(why="It is hot.", instruments=["hook"], targets=["ureter"])
    config = GALL.config.model_copy(update={"rules": {"keep_off": rule}})
    assert taught_objection("- check ureter do", config) is None
    assert "breaks the rule keep_off" in taught_objection("hook check ureter do", config)


def test_wording_and_rules_work_on_an_ontology_that_the_pack_lacks():
    known = Vocabulary(Lexicon.of(Ontology.open("robotic-urology")), Procedure(title="Any", phases={"all": {}}))
    target = next(iter(known.names("target")))
    safety = Safety(CoachConfig(rules={"no_heat": Rule(why="It leaks.", actions=["coagulate"])}), known)
    refused = {}
    for action, polarity in product(known.names("action"), ("do", "dont")):
        given = advice(f"- {action} {target} {polarity}")
        if objection := safety.objection(given, Phrasing(known)(given), Situation()):
            refused[action, polarity] = objection
    assert "breaks the rule no_heat" in refused.pop(("coagulate", "do"))
    assert all("no instrument lists" in each for each in refused.values())
    assert sorted(refused) == [("cut", "do"), ("suture", "do")]


def test_the_playbook_still_speaks_once_another_specialtys_words_are_taught():
    lexicon = GALL.config.lexicon | Lexicon.of(Ontology.open("robotic-urology"))
    taught = LoadedCoach(GALL.pack, GALL.config.model_copy(update={"lexicon": lexicon}))
    for point in taught.config.playbook.values():
        assert taught.safety.objection(point.advice, taught.wordings(point.advice, point)[0], Situation()) is None
