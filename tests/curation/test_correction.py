import random
from itertools import chain, pairwise, product
from string import ascii_lowercase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.language import Scripted, said

from scrubin.curation.correction import Change, correct
from scrubin.curation.sounds import likeness, likeness_at_most
from scrubin.glossary import Glossary, Term


class Eager(Scripted):
    """Agrees to every proposal, so that only the code stands between it and the transcript."""

    def __init__(self):
        super().__init__(None)

    def weigh(self, topic, readings):
        return [100.0] * len(readings)


def preferring(word):
    return Scripted(lambda _, question: "A" if word in question.text.split("\n")[0].lower() else "B")


def only(*names):
    return Glossary(Term(name=name) for name in names)


@pytest.mark.parametrize(
    ("heard", "meant"),
    [
        ("We divide the sistic duct.", "We divide the cystic duct."),
        ("Brasper in, please.", "Grasper in, please."),
        ('It is a "colicystectomy", then.', 'It is a "cholecystectomy", then.'),
        ("we open the mess entry here", "we open the mesentery here"),
        ("below the ligament of trights", "below the ligament of treitz"),
    ],
)
def test_a_misheard_term_is_restored(heard, meant):
    [term] = set(meant.lower().split()) - set(heard.lower().split())
    assert correct([said(heard)], None, preferring(term))[0].sentence.text == meant


def test_times_survive():
    sentence = said("we open the mess entry here", start=10)
    [(fixed, changes)] = correct([sentence], None, preferring("mesentery"))
    assert changes == (Change(11.5, 12.4, "mess entry", "mesentery"),)
    assert [*fixed.words[:3], fixed.words[4]] == [*sentence.words[:3], sentence.words[5]]
    [(split, _)] = correct([said("the venacava")], None, Eager())
    assert [(word.text, word.start, word.end) for word in split.words[1:]] == [
        ("vena", 0.5, pytest.approx(0.7)),
        ("cava", pytest.approx(0.7), 0.9),
    ]


def test_only_doubtful_sentences_are_touched():
    sentences = [said("the sistic duct", log_probability=each) for each in (-0.15, -0.16, None)]
    assert [bool(each.changes) for each in correct(sentences, None, preferring("cystic"))] == [False, True, True]


@pytest.mark.parametrize("reply", [None, "A", "B"])
def test_a_failed_or_biased_judge_changes_nothing(reply):
    sentence = said("the sistic duct")
    assert correct([sentence], None, Scripted(lambda *_: reply)) == [(sentence, ())]


@pytest.mark.parametrize(
    ("heard", "terms"),
    [
        ("ileum", ["ileum", "ilium"]),
        ("the ureter is", ["ureter", "urethra", "ureteritis"]),
        ("peroneal", ["peroneal nerve", "perineal"]),
        ("the rectum", ["rectum", "mesorectum"]),
        ("hypogastric", ["epigastric", "hypergastric"]),
        ("extraperitoneal", ["intraperitoneal"]),
        ("cholecystostomy", ["cholecystectomy"]),
        ("traumatic", ["atraumatic"]),
        ("a traumatic", ["atraumatic"]),
        ("nonabsorbable", ["absorbable"]),
        ("abductor", ["adductor"]),
        ("unclamped", ["clamped"]),
        ("hemithyroidectomy", ["thyroidectomy"]),
        ("parathyroid", ["thyroid"]),
        ("not", ["knot"]),
        ("no dual", ["nodule"]),
        ("four seps", ["forceps"]),
        ("3 seps", ["triceps"]),
        ("literally", ["laterally"]),
        ("right angel", ["triangle"]),
        ("hepatic", ["hepatic duct"]),
        ("mesentary now", ["mesentery root"]),
        ("mess, entry", ["mesentery"]),
    ],
)
def test_no_judge_can_change_the_meaning(heard, terms):
    sentence = said(f"so {heard} here")
    context = said(" ".join(terms), log_probability=0)  # A term in use is proposed more readily.
    assert correct([sentence, context], only(*terms), Eager())[0] == (sentence, ())


KEPT = ["not", "don't", "never", "no", "left", "Right", "lateral", "two", "four", "5", "3-0", "urethra"]
LOOSE = ["the", "a", "is", "sistic", "duct", "mess entry", "brasper", "perry toneum", "venacava", "seps", "dual", "it,"]
TERMS = only("cystic duct", "mesentery", "grasper", "peritoneum", "vena cava", "ureter", "urethra", "forceps", "nodule")


@settings(max_examples=150)
@given(st.lists(st.sampled_from(KEPT + LOOSE), min_size=1, max_size=8))
def test_any_change_is_a_term_in_the_time_of_the_words_that_it_replaces(words):
    sentence, in_use = said(" ".join(words)), said(", ".join(term.name for term in TERMS.terms), log_probability=0)
    (fixed, changes), _ = correct([sentence, in_use], TERMS, Eager())

    def untouched(each):
        return [word for word in each.words if not any(one.start <= word.start < one.end for one in changes)]

    assert untouched(fixed) == untouched(sentence)
    assert {word for word in sentence.words if word.text in KEPT} <= set(untouched(fixed))
    assert all(one.start < one.end <= other.start for one, other in pairwise(fixed.words))
    assert {each.start for each in changes} <= {word.start for word in sentence.words}
    assert {each.end for each in changes} <= {word.end for word in sentence.words}
    spellings = " | ".join(spelling for term in TERMS.terms for spelling in term.spellings)
    assert all(each.meant.lower().strip(",") in spellings for each in changes)


def test_the_quick_comparison_rules_out_no_match():
    letters, rng = f"{ascii_lowercase}CST", random.Random(0)
    swaps = product(["", *letters], repeat=2)
    longer = (["".join(rng.choices(letters, k=rng.randrange(9))) for _ in range(2)] for _ in range(1000))
    assert [pair for pair in chain(swaps, longer) if likeness_at_most(*pair) < likeness(*pair)] == []


def test_a_loose_match_needs_the_term_to_be_in_use():
    sentence = said("we do a sewing teratoma")
    assert not correct([sentence], only("sphincterotomy"), Eager())[0].changes
    assert correct([sentence, said("sphincterotomy")], only("sphincterotomy"), Eager())[0].changes


@pytest.mark.parametrize(
    ("heard", "term"), [("pervision", "perforation"), ("pervision", "perfusion"), ("atic", "optic")]
)
def test_a_non_word_that_could_as_well_be_an_everyday_word_is_left_alone(heard, term):
    assert not correct([said(f"caused by {heard}"), said(term)], only(term), Eager())[0].changes
