import json

import pytest

from scrubin import Corpus, ScrubinError

# As version 0.2 wrote it.
FILES = {
    "corpus.toml": 'format_version = 1\n\n[models]\ntext = "scripted"\n',
    "videos.jsonl": '{"name":"a","path":"../a.mkv","title":"Toy","procedure_type":"toy","duration":22.0,"split":"test",'
    '"stretches":[{"start":3.0,"end":10.0,"phase":"ports","step":null}]}\n',
    "sentences.jsonl": '{"video":"a","start":4.0,"end":8.0,"text":"Trocar in.","kind":"action","phase":"ports",'
    '"step":null,"words":[{"text":"Trocar","start":4.0,"end":6.5},{"text":"in.","start":6.5,"end":8.0}],'
    '"heard":"Stroke are in.","log_probability":-0.5,"speaker":"A"}\n',
}


def write(folder, encoding="utf-8", **changed):
    for name, text in FILES.items():
        old, new = changed.get(name.partition(".")[0], ("", ""))
        (folder / name).write_text(text.replace(old, new), encoding, newline="\r\n" if "sig" in encoding else "\n")
    return Corpus(folder)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_the_first_format_opens_whole(tmp_path, encoding):
    corpus = write(tmp_path, encoding)
    [video] = corpus.videos
    assert video.model_dump() == json.loads(FILES["videos.jsonl"]) | {"path": tmp_path / "../a.mkv"}
    assert [each.model_dump() for each in corpus.sentences(video)] == [json.loads(FILES["sentences.jsonl"])]


@pytest.mark.parametrize(
    ("changed", "cause"),
    [
        ({"corpus": ("= 1", "= 2")}, "needs a newer scrubin"),
        ({"videos": ("22.0", "1e12")}, "videos.jsonl, line 1: duration"),
        ({"videos": ("3.0", "-1e12")}, "videos.jsonl, line 1: stretches.0.start"),
        ({"sentences": ('{"video":"a","start":4.0', '\n{"video":"a","start":NaN')}, "sentences.jsonl, line 2: start"),
    ],
)
def test_a_bad_edit_is_named_with_its_line(tmp_path, changed, cause):
    with pytest.raises(ScrubinError, match=cause):
        (corpus := write(tmp_path, **changed)).sentences(corpus.videos[0])
