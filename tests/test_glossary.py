from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubin.errors import ScrubinError
from scrubin.glossary import Glossary, Term
from scrubin.pack import Pack


def found(text, glossary=None):
    return [(each.text, each.term.name, each.term.kind) for each in (glossary or Glossary.general()).find(text)]


def test_the_longest_term_is_found_in_any_form():
    assert found("Cauterised the Cystic-Arteries; common bile. Duct by Calot\u2019s triangle") == [
        ("Cauterised", "cauterize", "action"),
        ("Cystic-Arteries", "cystic artery", "structure"),
        ("bile", "bile", "other"),
        ("Duct", "duct", "structure"),
        ("Calot\u2019s triangle", "Calot's triangle", "structure"),
    ]


def test_a_word_is_a_verb_or_a_noun_by_its_place():
    assert [kind for *_, kind in found("we clamp it with a clamp")] == ["action", "instrument"]


@pytest.mark.parametrize(
    ("short", "name"),
    [("SVs", "seminal vesicle"), ("dvc", "dorsal venous complex"), ("VUA", "vesicourethral anastomosis")],
)
def test_abbreviations_have_their_surgical_meaning(short, name):
    term = Glossary.general().get(short)
    assert term.name == name
    assert term.definition


def test_an_abbreviation_that_spells_a_word_needs_capitals():
    glossary = Glossary([Term(name="ultrasound", abbreviations=["US"])])
    assert found("give us the US", glossary) == [("US", "ultrasound", "other")]


@pytest.mark.parametrize(
    "forms",
    [
        "clip clips clipping clipped",
        "tie ties tying tied",
        "free frees freeing freed",
        "apply applies applying applied",
        "open opens opening opened",
        "ream reams reaming reamed",
        "fix fixes fixing fixed",
        "sew sews sewing sewn",
    ],
)
def test_verb_forms(forms):
    assert Glossary.general().get(forms.split()[0], "action").verb == tuple(forms.split())


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.txt", "[Structures]\nnode of Lund | Mascagni's node (NL)\n[action]\nmilk", "utf-8"),
        (
            "a.txt",
            "# Ours\r\n[structures]\r\n- node of Lund (NL) | Mascagni's node \r\n\r\n[actions]\r\nmilk,",
            "utf-16",
        ),
        (
            "a.TOML",
            'actions = ["milk"]\n[structures."node of Lund"]\nforms = ["Mascagni\'s node"]\nabbreviations = ["NL"]',
            "utf-8-sig",
        ),
    ],
)
def test_a_users_file(tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert [each[1:] for each in found("milking past mascagni node, the NL", Glossary.read(tmp_path / name))] == [
        ("milk", "action"),
        *[("node of Lund", "structure")] * 2,
    ]


@given(st.text("aS ,;:=|()/[]-#\t\n", max_size=30))
def test_any_list_gives_terms_that_are_found_or_a_message(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_text(text)
    with suppress(ScrubinError):
        glossary = Glossary.read(path)
        assert all(glossary.get(term.name) for term in glossary.terms)


def test_a_spreadsheets_columns_are_not_taken_for_terms(tmp_path):
    (tmp_path / "a.csv").write_text(
        "Term;Definition;Acronym\nnode of Lund;a node, by the artery;NL\nSV;splenic vein;\n"
    )
    assert [(term.name, term.abbreviations, term.definition) for term in Glossary.read(tmp_path / "a.csv").terms] == [
        ("node of Lund", ("NL",), "a node, by the artery"),
        ("splenic vein", ("SV",), None),
    ]


@pytest.mark.parametrize("line", ["SV: splenic vein", "SV = splenic vein", "SV\tsplenic vein", "splenic vein (SV)"])
def test_a_users_abbreviation_wins(tmp_path, line):
    (tmp_path / "ours.txt").write_text(line)
    term = (Glossary.general() | Glossary.read(tmp_path / "ours.txt")).get("SV")
    assert (term.name, term.kind) == ("splenic vein", "structure")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.txt", "# nothing", "a.txt"),
        ("a.txt", "hook\n[tools]", "line 2: unknown section 'tools'"),
        ("a.txt", "word " * 40, "line 1"),
        ("a.txt", "hook\n" * 500_000, "2 MB"),
        ("a.toml", "[structures.node]\nform = []", "form"),
        ("a.toml", "structures = 3", "table or a list"),
        ("a.txt", "hook\n---", "line 2: a term needs a letter"),
        ("a.json", '["hook"]', "a plain list"),
    ],
    ids=range(8),
)
def test_a_bad_file_names_its_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(ScrubinError, match=cause):
        Glossary.read(tmp_path / name)


def test_a_procedures_names_win_and_keep_general_spellings():
    glossary = Glossary.general() | Glossary.of(Pack.open("cholecystectomy").about.procedure)
    assert [name for _, name, _ in found("the clipper, an endobag", glossary)] == ["clipper", "specimen bag"]
