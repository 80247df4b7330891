import os

import pytest

from scrubin import ScrubinError
from scrubin.publishing import check_destination, publishing
from scrubin.storage import appearing_whole


def write(path, then=lambda: None):
    with appearing_whole(path) as draft:
        draft.write_text("new")
        then()


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "result").write_text("old")
    with pytest.raises(ZeroDivisionError):
        write(path, lambda: 1 / 0)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_pipe_is_not_replaced_by_a_file(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    with pytest.raises(ScrubinError, match="a pipe"):
        write(path)
    assert path.is_fifo()


def test_a_pack_is_published_into_a_clone_and_touches_nothing_beside_it(tmp_path):
    (tmp_path / "out" / ".git").mkdir(parents=True)
    check_destination(out := tmp_path / "out", replace=False)
    with publishing(out) as draft:
        (draft / "pack.toml").touch()
        assert [*tmp_path.iterdir()] == [out]
    assert sorted(path.name for path in out.iterdir()) == [".git", "pack.toml"]
    with pytest.raises(ScrubinError, match="pass --replace"):
        check_destination(out, replace=False)
