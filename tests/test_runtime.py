"""How ONNX Runtime is set up, and what it says of a damaged cache."""

import os
import shutil

import pytest
from support import toy

from scrubin.decoding.checkpoint import read_checkpoint
from scrubin.decoding.graph import write_decoder
from scrubin.decoding.tuned import GRAPH, SHAPE, TABLE, TunedDecoder
from scrubin.errors import Unavailable
from scrubin.runtime import open_session


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared")
    write_decoder(folder, *read_checkpoint(toy.write_llama(tmp_path_factory.mktemp("base") / "llama", 1)))
    return folder


@pytest.mark.parametrize("share", [0, 0.5])
@pytest.mark.parametrize("name", [GRAPH, f"{GRAPH}.data", SHAPE, TABLE])
def test_a_cached_file_that_was_cut_short_is_named_in_one_line(prepared, tmp_path, capfd, name, share):
    folder = shutil.copytree(prepared, tmp_path / "cut")
    os.truncate(folder / name, int((folder / name).stat().st_size * share))
    with pytest.raises(Unavailable, match="cut: the cached model does not load; delete that folder"):
        TunedDecoder(folder)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("chosen", "allowed", "threads"), [("", 2, 2), ("", 64, 0), ("3", 2, 3)])
def test_it_keeps_to_the_cores_that_the_process_may_use(prepared, monkeypatch, chosen, allowed, threads):
    monkeypatch.setenv("OMP_NUM_THREADS", chosen)
    monkeypatch.setattr("os.cpu_count", lambda: 64)
    monkeypatch.setattr("cv2.getNumberOfCPUs", lambda: allowed)
    assert open_session(prepared / GRAPH).get_session_options().intra_op_num_threads == threads
