import os

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from scrubin import ScrubinError
from scrubin.textfiles import read_json, read_json_lines, read_text, read_toml, read_xml, reading_json

WORDS = ["Müller", "l\u2019artère", "5 µm", "37°C", "½", "“clip”", "É", "ß", "…", "€", "CO²", "a;b", "[[1,2]]", "\n"]


def read_numbers(path):
    return list(read_json_lines(path, TypeAdapter(list[int]).validate_json))


READERS = [read_text, read_json, read_toml, read_xml, read_numbers]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=6).map(" ".join))
@example("start;end;phase\n0;1;É É\n")
@example('[x]\nn="1\xd72 €"\n')
def test_short_text_is_read_in_the_encoding_that_it_was_saved_in(tmp_path_factory, encoding, text):
    path = tmp_path_factory.getbasetemp() / "short.txt"
    path.write_text(text, encoding, newline="\r\n")
    assert read_text(path) == text


@pytest.mark.parametrize(
    "content",
    ["желчный пузырь".encode("cp1251"), "分离胆囊三角".encode("gbk"), "text".encode("utf-16-le"), b"\x81\x8d"],
)
def test_text_in_another_encoding_is_refused(tmp_path, content):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(ScrubinError, match="save it again as UTF-8"):
        read_text(tmp_path / "a")


@pytest.mark.parametrize("read", READERS)
def test_what_is_no_file_or_too_large_is_refused_unread(tmp_path, read):
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "huge").open("wb") as file:
        file.write(b"[1, 2")
        file.truncate(2**33)
    for name, cause in {"pipe": "not an ordinary file", ".": "a folder", "no": "No such", "huge": "the limit"}.items():
        with pytest.raises(ScrubinError, match=cause):
            read(tmp_path / name)


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (read_json, "[" * 10**5, "recursion limit"),
        (read_json, '{\n"a": 1,,}', "not valid JSON.* line 2"),
        (read_json, '"\\ud800"', "not valid JSON"),
        (read_json, " \n", "empty"),
        (read_toml, "a = " + "[" * 10**5, "nested too deeply"),
        (read_toml, "a." * 10**5 + "a = 1", "nested too deeply"),
        (read_toml, "b = {" + '"=". ' * 10**5 + "a = 1}", "nested too deeply"),
        (read_toml, "a = 1\nb = ", "line 2|end of document"),
        (read_xml, "<a>\n<b></a>", "not valid XML.* line 2"),
        (read_xml, '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entities"),
        (read_numbers, '[1]\n\n["x"]\n', "line 3: 0: Input should be a valid integer"),
        (read_numbers, "[" * 10**5, "line 1: .*recursion limit"),
    ],
    ids=lambda each: str(each)[:12] if isinstance(each, str) else each.__name__,
)
def test_a_broken_document_is_named_with_its_cause(tmp_path, read, text, cause):
    (tmp_path / "broken").write_text(text)
    with pytest.raises(ScrubinError, match=f"broken.*({cause})"):
        read(tmp_path / "broken")


@pytest.mark.parametrize(("read", "part"), [(read_json, "[],"), (read_xml, "<a/>")])
def test_countless_tiny_parts_are_refused_unparsed(tmp_path, read, part):
    (tmp_path / "a").write_text(part * 10_000_001)
    with pytest.raises(ScrubinError, match="10,000,000 lists, objects or tags"):
        read(tmp_path / "a")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_lines_as_windows_saves_them(tmp_path, encoding):
    (tmp_path / "a").write_text("[1]\n \n[2]", encoding, newline="\r\n")
    assert read_numbers(tmp_path / "a") == [[1], [2]]


@pytest.mark.parametrize("text", ["{}", "[]", '{"a": null}', '{"a": 1%s}' % ("0" * 400)])
def test_json_of_another_shape_is_reported(tmp_path, text):
    (tmp_path / "a").write_text(text)
    with pytest.raises(ScrubinError, match=r"missing|wrong type|too large"), reading_json(tmp_path / "a") as document:
        float(document["a"])


def test_a_path_in_toml_keeps_its_decomposed_accents(tmp_path):
    (path := tmp_path / "recipe.toml").write_text('path = "vide\u0301os"', encoding="utf-8")
    assert read_toml(path) == {"path": "vide\u0301os"}
